"""A frozen encoder's vectors, made in shards that later runs use again."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from wec.features.protocol import Transform
from wec.features.registry import REPRESENTATIONS
from wec.store.bundle import Arrays


@dataclass(frozen=True)
class FetchedEncoder:
    name: str
    arrays: Arrays

    @cached_property
    def transform(self) -> Transform:
        return REPRESENTATIONS.get(self.name).load(self.arrays)


def fetch_encoder(name: str, part: Any) -> FetchedEncoder:
    """Fetch a pretrained encoder's weights."""
    return FetchedEncoder(name, part.arrays())


def embed(encoder: FetchedEncoder, texts: Sequence[str]) -> Arrays:
    """Embed one shard of the texts."""
    return {"keys": text_keys(texts), "vectors": encoder.transform(texts)}


def gather(texts: Sequence[str], shards: Sequence[Arrays]) -> np.ndarray:
    """Collect each text's vector from the shards."""
    keys, place_of_row = np.unique(text_keys(texts), return_inverse=True)
    vectors = np.empty((len(keys), shards[0]["vectors"].shape[1]), np.float32)
    for shard in shards:
        wanted = np.isin(shard["keys"], keys)
        vectors[np.searchsorted(keys, shard["keys"][wanted])] = shard["vectors"][wanted]
    return vectors[place_of_row]


def text_keys(texts: Sequence[str]) -> np.ndarray:
    """64 bits for each text: two of ten million share them once in 370,000 corpora."""
    encoded = (text.encode(errors="surrogatepass") for text in texts)
    hashes = b"".join(hashlib.blake2b(each, digest_size=8).digest() for each in encoded)
    return np.frombuffer(hashes, "<u8")
