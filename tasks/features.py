"""Texts -> one representation's matrix."""

from functools import lru_cache
from typing import Any

from scipy.sparse import csr_array

from tasks.conditions import resumably
from tasks.provenance import part_digest
from tasks.step import step
from wec.bundle import Arrays, Bundle, prefixed, under
from wec.features.protocol import Features
from wec.features.registry import REPRESENTATIONS
from wec.features.text import Texts
from wec.store import Store


@step()
def features(
    store: Store, corpus: str, representation: str, options: dict[str, Any], deadline: float | None
) -> Bundle:
    """Fit one representation on the training texts."""
    part, info = REPRESENTATIONS.get(representation, options), store.read(corpus).info
    identity = [part_digest(part), info["digests"]["texts"]]
    fitted, matrix = resumably(store, identity, deadline, part.fit, info["texts"])
    arrays = prefixed("fitted", fitted)
    if isinstance(matrix, Texts):
        return Bundle({"texts": matrix.texts}, arrays | prefixed("start", matrix.start))
    parts = {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr}
    return Bundle({"shape": matrix.shape}, arrays | parts)


@lru_cache(maxsize=2)  # a worker goes through one member's folds after another's
def read_matrix(store: Store, address: str) -> Features:
    bundle = store.read(address)
    if "texts" in bundle.info:
        return Texts(bundle.info["texts"], under("start", bundle.arrays))
    if "vectors" in bundle.arrays:
        return bundle.arrays["vectors"]
    parts = tuple(bundle.arrays[name] for name in ("data", "indices", "indptr"))
    return csr_array(parts, tuple(bundle.info["shape"]))


def read_fitted(store: Store, address: str) -> Arrays:
    return under("fitted", store.read(address).arrays)
