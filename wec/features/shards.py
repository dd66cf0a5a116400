"""Hashed n-grams of a large corpus, made in shards that can spread over workers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from wec.features.ngrams import NGrams
from wec.store.bundle import Arrays


@dataclass(frozen=True)
class Chosen:
    arrays: Arrays
    shared: int  # the columns that several texts have
    entries: int  # of the whole matrix


def tally_shard(ngrams: NGrams, texts: Sequence[str]) -> Arrays:
    """Count how many texts of one shard have each n-gram."""
    frequency = ngrams.tally(texts)
    found = np.flatnonzero(frequency).astype(np.int32)
    return {"buckets": found, "in_texts": frequency[found]}


def choose_ngrams(ngrams: NGrams, tallies: Sequence[Arrays], rows: int) -> Chosen:
    """Add up the shards' counts, and choose the columns."""
    frequency = ngrams.tally([])
    for tally in tallies:
        frequency[tally["buckets"]] += tally["in_texts"]
    arrays, shared = ngrams.choose(frequency, rows)
    return Chosen(arrays, shared, int(frequency[arrays["buckets"]].sum(dtype=np.int64)))


def weigh_shard(ngrams: NGrams, texts: Sequence[str], chosen: Chosen) -> csr_array:
    """Make the matrix of one shard."""
    return ngrams.training_matrix(texts, chosen.arrays, chosen.shared)


def stack_rows(shards: Sequence[csr_array], entries: int) -> csr_array:
    """A worker maps the matrix from its disk instead, for which it needs `entries`."""
    return vstack(shards, "csr")
