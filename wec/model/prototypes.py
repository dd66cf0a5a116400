"""What the texts of each class look like, kept as hashes and numbers.

A class's prototype is the centroid of its texts' character n-grams. Where the model has an
encoder, some of the class's vectors serve as well.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
from numba import uint32, uint64
from scipy.sparse import csr_array, vstack

from wec.features.batch import Batch, batches
from wec.features.hashing import BUCKET_BITS, count_ngrams
from wec.features.sparse import Parts
from wec.features.units import cut
from wec.kernel import kernel
from wec.store.bundle import Arrays

CHARACTERS = 400  # that are read of each text
_NGRAM_BITS = 16  # of information in an n-gram: four Latin letters, or two ideographs
_BUCKETS = 2**20
_SLOTS = 2**22  # for pairs of an n-gram and a class
_CLASS_STRIDE = 0x9E3779B1
_MOST_WEIGHTS = 2**18
_WEIGHT_UNIT = 2**-14
_MOST_VECTORS = 64  # of each class
_VERY_SHORT = 0.02  # the share of the training texts that count as that
# They occur in English texts on any topic, yet a few hundred rows make them seem to mark a class.
_FUNCTION_WORDS = (
    "a an the this that these those some any all each i me my we us our you your he him his she "
    "her it its they them their who what which when where why how am is are was were be been do "
    "does did have has had can could will would shall should may might must not no and or but if "
    "so as than then there here of to in on at by for from with about into out up just very too "
    "also please"
)
_FUNCTION_WEIGHT = 0.3


@dataclass(frozen=True)
class Likeness:
    """How each text compares with the training texts, and with one class."""

    cosine: np.ndarray  # to the class's prototype
    known_share: np.ndarray  # of its n-grams' weight, that training has seen
    known: np.ndarray  # the sum of those n-grams' squared weights
    fullness: np.ndarray  # below 1 if it is shorter than nearly all training texts


def ngram_length(texts: Sequence[str]) -> int:
    counts = np.bincount(_characters(Batch(texts))[0])
    shares = counts[counts > 0] / counts.sum()
    entropy = max(-(shares * np.log2(shares)).sum(), 1)
    return int(np.clip(round(_NGRAM_BITS / entropy), 2, 4))


def ngram_counts(texts: Sequence[str], length: int) -> tuple[csr_array, np.ndarray]:
    """Texts x the n-grams that they have, and those n-grams' buckets."""
    counts = vstack([_matrix(_count(batch, length)) for batch in batches(texts)], "csr")
    is_used = np.zeros(_BUCKETS, bool)
    is_used[counts.indices] = True
    buckets, columns = np.flatnonzero(is_used), is_used.cumsum(dtype=np.int32)[counts.indices] - 1
    return csr_array((counts.data, columns, counts.indptr), (len(texts), len(buckets))), buckets


def learn_ngrams(counts: csr_array, buckets: np.ndarray, labels: np.ndarray, length: int) -> Arrays:
    rows, in_texts = len(labels), np.bincount(counts.indices, minlength=len(buckets))
    idf = _idf(in_texts, rows)
    idf[_is_function(length)[buckets]] *= _FUNCTION_WEIGHT
    norms = np.sqrt(_with_values(counts, counts.data**2) @ idf**2).clip(1)
    sums = csr_array((1 / norms, (labels, np.arange(rows))), (labels.max(initial=0) + 1, rows))
    sums = sums @ counts
    sums.data *= idf[sums.indices]

    # Roots keep the commonest n-grams from ruling. Those that are the class's own count extra.
    roots, owner = np.sqrt(sums.data), np.repeat(np.arange(sums.shape[0]), np.diff(sums.indptr))
    own = roots * sums.data / sums.sum(axis=0)[sums.indices]
    roots, own = (part / np.sqrt(np.bincount(owner, part**2))[owner] for part in (roots, own))
    weights = roots + own
    kept = np.argsort(np.uint16(weights / _WEIGHT_UNIT), kind="stable")[-_MOST_WEIGHTS:]
    return {
        "length": np.array([length]),
        "buckets": buckets[in_texts > 0].astype(np.int32),
        "idf": idf[in_texts > 0],
        "unknown_idf": _idf(np.zeros(1), rows),
        "least_norm": np.quantile(norms if rows else [1], [_VERY_SHORT]).astype(np.float32),
        "slots": ((buckets[sums.indices] + owner * _CLASS_STRIDE) % _SLOTS)[kept].astype(np.int32),
        "weights": (weights[kept] / _WEIGHT_UNIT).astype(np.uint16),
    }


class NGramPrototypes:
    def __init__(self, arrays: Arrays) -> None:
        self._length = arrays["length"].item()
        self._limits = arrays["unknown_idf"].item(), arrays["least_norm"].item()
        self._idf, self._weights = np.zeros(_BUCKETS, np.float32), np.zeros(_SLOTS, np.uint16)
        self._idf[arrays["buckets"]] = arrays["idf"]
        self._weights[arrays["slots"]] = arrays["weights"]

    def compare(self, batch: Batch, classes: np.ndarray) -> Likeness:
        counts = _count(batch, self._length)
        return Likeness(*_compare(counts, classes, self._idf, self._weights, *self._limits))


def learn_vectors(vectors: np.ndarray, labels: np.ndarray) -> Arrays:
    centre, rows = vectors.sum(axis=0) / max(len(labels), 1), evenly(labels, _MOST_VECTORS)
    centred = vectors[rows] - centre
    centred *= 127 / np.abs(centred).max(axis=1, keepdims=True).clip(1e-9)
    return {"centre": centre, "vectors": centred.round().astype(np.int8), "labels": labels[rows]}


class VectorPrototypes:
    def __init__(self, arrays: Arrays) -> None:
        self._centre, self._labels = arrays["centre"], arrays["labels"]
        self._vectors = _unit(arrays["vectors"].astype(np.float32))

    def nearest(self, vectors: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """For each row, the cosine to the nearest vector of its class."""
        vectors, found = _unit(vectors - self._centre), np.zeros(len(classes))
        for number in np.unique(classes):
            own, rows = self._vectors[self._labels == number], classes == number
            found[rows] = (vectors[rows] @ own.T).max(axis=1, initial=0)
        return found


def evenly(labels: np.ndarray, most: int) -> np.ndarray:
    """Evenly spaced rows, at most so many of each class."""
    by_class = np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1])
    picked = [
        rows[np.arange(most) * len(rows) // most] if len(rows) > most else rows for rows in by_class
    ]
    return np.sort(np.concatenate(picked))


@cache
def _is_function(length: int) -> np.ndarray:
    """For each bucket, whether function words alone can make its n-gram."""
    words = _FUNCTION_WORDS.split()
    pairs = [f"{first} {second} {first}" for first, second in combinations(words, 2)]
    return np.bincount(_count(Batch(pairs), length)[1], minlength=_BUCKETS) > 0


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)


def _idf(in_texts: np.ndarray, rows: int) -> np.ndarray:
    return (np.log((1 + rows) / (1 + in_texts)) + 1).astype(np.float32)


def _with_values(like: csr_array, values: np.ndarray) -> csr_array:
    return csr_array((values, like.indices, like.indptr), like.shape)


def _characters(batch: Batch) -> tuple[np.ndarray, np.ndarray]:
    return cut(batch.code_points, characters=True, keep_case=False, stem=1, limit=CHARACTERS)


def _count(batch: Batch, length: int) -> Parts:
    values, buckets, starts = count_ngrams(*_characters(batch), length, length, 0, 0.0, 1.0)
    buckets //= 2**BUCKET_BITS // _BUCKETS
    return values, buckets, starts


def _matrix(counts: Parts) -> csr_array:
    return csr_array(counts, (len(counts[2]) - 1, _BUCKETS))


@kernel
def _compare(
    counts: Parts,
    classes: np.ndarray,
    idf: np.ndarray,
    weights: np.ndarray,
    unknown_idf: float,
    least_norm: float,
) -> np.ndarray:
    """The fields of `Likeness` x texts. Unlike in the members' features, unknown n-grams count."""
    values, buckets, starts = counts
    found = np.empty((4, len(classes)))
    for row in range(len(classes)):
        shift = uint64(classes[row]) * uint64(_CLASS_STRIDE)
        product = known_squares = unknown_squares = 0.0
        for entry in range(uint64(starts[row]), uint64(starts[row + 1])):
            bucket = uint32(buckets[entry])
            value = values[entry] * idf[bucket]
            product += value * weights[(uint64(bucket) + shift) & uint64(_SLOTS - 1)]
            known_squares += value**2
            unknown_squares += (values[entry] * unknown_idf) ** 2 * (value == 0)
        squares = max(known_squares + unknown_squares, 1.0)
        found[0, row] = product * _WEIGHT_UNIT / np.sqrt(squares) / 2
        found[1, row] = known_squares / squares
        found[2, row] = known_squares
        found[3, row] = min(squares / least_norm**2, 1.0)
    return found
