"""A corpus's texts, for the many tasks that each take a shard of them."""

from functools import lru_cache

from wec.store.store import Store


@lru_cache(maxsize=1)
def read_texts(store: Store, corpus: str) -> list[str]:
    return list(store.read(corpus).info["texts"])
