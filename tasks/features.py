"""Texts -> one representation's matrix."""

from functools import lru_cache

from scipy.sparse import csr_array

from tasks.step import step
from wec.bundle import Arrays, Bundle, prefixed, under
from wec.features.registry import REPRESENTATIONS
from wec.store import Store


@step()
def features(store: Store, corpus: str, representation: str) -> Bundle:
    """Fit one representation on the training texts."""
    fitted, matrix = REPRESENTATIONS.get(representation).fit(store.read(corpus).info["texts"])
    parts = {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr}
    return Bundle({"shape": matrix.shape}, parts | prefixed("fitted", fitted))


@lru_cache(maxsize=2)  # a worker goes through one member's folds after another's
def read_matrix(store: Store, address: str) -> csr_array:
    bundle = store.read(address)
    parts = tuple(bundle.arrays[name] for name in ("data", "indices", "indptr"))
    return csr_array(parts, tuple(bundle.info["shape"]))


def read_fitted(store: Store, address: str) -> Arrays:
    return under("fitted", store.read(address).arrays)
