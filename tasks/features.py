"""Texts -> one representation's matrix: in one step, or for many texts in shards."""

import threading
from functools import lru_cache
from typing import Any

import numpy as np

from tasks.conditions import on_worker, resumably
from tasks.mapping import mapped
from tasks.provenance import part_digest
from tasks.step import step
from tasks.texts import read_texts
from wec.features.protocol import Features
from wec.features.registry import REPRESENTATIONS
from wec.features.sparse import matrix_arrays, matrix_of
from wec.features.text import Texts
from wec.store.bundle import Arrays, Bundle, prefixed, under
from wec.store.store import ARTIFACTS, Store

_MAPPING = threading.Lock()  # so that a worker's threads share one mapping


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
    return Bundle(arrays=arrays | matrix_arrays(matrix))


@step()
def tally_shard(
    store: Store, corpus: str, rows: list[int], representation: str, deadline: float | None
) -> Bundle:
    """Count how many texts of one shard have each n-gram."""
    ngrams: Any = REPRESENTATIONS.get(representation)
    texts = read_texts(store, corpus)[slice(*rows)]
    frequency = on_worker(deadline).run(ngrams.tally, texts)
    found = np.flatnonzero(frequency).astype(np.int32)
    return Bundle(arrays={"buckets": found, "in_texts": frequency[found]})


@step()
def choose_ngrams(store: Store, tallies: list[str], rows: int, representation: str) -> Bundle:
    """Add up the shards' counts, and choose the columns."""
    ngrams: Any = REPRESENTATIONS.get(representation)
    frequency = ngrams.tally([])
    for tally in (store.read(address).arrays for address in tallies):
        frequency[tally["buckets"]] += tally["in_texts"]
    fitted, shared = ngrams.choose(frequency, rows)
    entries = int(frequency[fitted["buckets"]].sum(dtype=np.int64))
    return Bundle({"shared": shared, "entries": entries}, prefixed("fitted", fitted))


@step()
def weigh_shard(
    store: Store,
    corpus: str,
    rows: list[int],
    representation: str,
    chosen: str,
    deadline: float | None,
) -> Bundle:
    """Make the matrix of one shard."""
    ngrams: Any = REPRESENTATIONS.get(representation)
    texts, columns = read_texts(store, corpus)[slice(*rows)], store.read(chosen)
    given = texts, under("fitted", columns.arrays), columns.info["shared"]
    return Bundle(arrays=matrix_arrays(on_worker(deadline).run(ngrams.training_matrix, *given)))


@step()
def list_shards(store: Store, shards: list[str], chosen: str) -> Bundle:
    """Name the shards that make up a matrix."""
    return Bundle({"shards": shards, "entries": store.read(chosen).info["entries"]})


def read_matrix(store: Store, address: str) -> Features:
    found = _read(store, address)
    if isinstance(found, Bundle):
        with _MAPPING:
            return _mapped(store, tuple(found.info["shards"]), found.info["entries"])
    return found


def read_fitted(store: Store, address: str) -> Arrays:
    return under("fitted", store.read(address).arrays)


@lru_cache(maxsize=2)  # a worker goes through one member's folds after another's
def _read(store: Store, address: str) -> Features:
    bundle = store.read(address)
    if "texts" in bundle.info:
        return Texts(bundle.info["texts"], under("start", bundle.arrays))
    if "shards" in bundle.info:
        return bundle
    return bundle.arrays["vectors"] if "vectors" in bundle.arrays else matrix_of(bundle.arrays)


@lru_cache(maxsize=1)
def _mapped(store: Store, shards: tuple[str, ...], entries: int) -> Features:
    _mapped.cache_clear()  # now, so that the last matrix and this one are not both held
    # The system's temporary folder may be in memory.
    folder = store.uri(ARTIFACTS) if store.is_local else None
    return mapped((matrix_of(store.read(shard).arrays) for shard in shards), entries, folder)
