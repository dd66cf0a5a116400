"""Texts -> a frozen encoder's vectors, in shards that later runs use again."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np

from tasks.conditions import on_worker
from tasks.features import read_fitted
from tasks.step import step
from tasks.texts import read_texts
from wec.errors import DamagedArtifactError
from wec.features.protocol import Transform
from wec.features.registry import REPRESENTATIONS
from wec.store.bundle import Arrays, Bundle, prefixed
from wec.store.store import ARTIFACTS, Store


@step()
def encoder(store: Store, representation: str, options: dict[str, Any]) -> Bundle:
    """Put a pretrained encoder into the store."""
    part: Any = REPRESENTATIONS.get(representation, options)
    return Bundle(arrays=prefixed("fitted", part.arrays()))


@step()
def embed(
    store: Store,
    representation: str,
    encoder: str,
    corpus: str,
    rows: list[int],
    deadline: float | None,
) -> Bundle:
    """Embed one shard of the texts."""
    conditions = on_worker(deadline)
    transform = conditions.run(_loaded, store, representation, encoder)
    texts = [read_texts(store, corpus)[row] for row in rows]
    return Bundle(arrays={"keys": text_keys(texts), "vectors": conditions.run(transform, texts)})


@step()
def gather(store: Store, corpus: str, shards: list[str]) -> Bundle:
    """Collect each text's vector from the shards."""
    keys, place_of_row = np.unique(text_keys(read_texts(store, corpus)), return_inverse=True)
    vectors = None
    for shard in shards:
        own = store.read(shard).arrays
        if vectors is None:
            vectors = np.empty((len(keys), own["vectors"].shape[1]), np.float32)
        wanted = np.isin(own["keys"], keys)
        vectors[np.searchsorted(keys, own["keys"][wanted])] = own["vectors"][wanted]
    assert vectors is not None
    _loaded.cache_clear()
    return Bundle(arrays={"vectors": vectors[place_of_row]})


def text_keys(texts: Sequence[str]) -> np.ndarray:
    """64 bits for each text: two of ten million share them once in 370,000 corpora."""
    encoded = (text.encode(errors="surrogatepass") for text in texts)
    hashes = b"".join(hashlib.blake2b(each, digest_size=8).digest() for each in encoded)
    return np.frombuffer(hashes, "<u8")


def read_index(store: Store, key: str) -> Arrays:
    """For each stored shard of one encoder, its texts' keys. A lost index only costs time."""
    with suppress(DamagedArtifactError):
        listed = store.read(_index_address(key)).arrays
        return {shard: keys for shard, keys in sorted(listed.items()) if store.has(shard)}
    return {}


def write_index(store: Store, key: str, index: Arrays) -> None:
    store.write(_index_address(key), Bundle(arrays=index))


def _index_address(key: str) -> str:
    return f"{ARTIFACTS}/embed_index/{key}"


@lru_cache(maxsize=1)  # a worker goes through one encoder's shards after another's
def _loaded(store: Store, representation: str, encoder: str) -> Transform:
    return REPRESENTATIONS.get(representation).load(read_fitted(store, encoder))
