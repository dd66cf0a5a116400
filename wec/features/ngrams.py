"""Sublinear TF-IDF of hashed n-grams: the representations of the `fast` preset."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numba import uint32, uint64
from scipy.sparse import csr_array

from wec.features.batch import batches
from wec.features.hashing import BUCKET_BITS, count_ngrams
from wec.features.protocol import Transform
from wec.features.units import cut
from wec.kernel import kernel
from wec.store.bundle import Arrays

MAX_COLUMNS = 2**18

Counts = tuple[np.ndarray, np.ndarray, np.ndarray]  # values, buckets, row starts


@dataclass(frozen=True)
class NGrams:
    """See `cut` and `count_ngrams` for the fields. A model holds hashes, never words."""

    shortest: int = 1
    longest: int = 1
    characters: bool = False
    keep_case: bool = False
    stem: int = sys.maxsize
    limit: int = sys.maxsize
    reach: int = 0
    boost: float = 0.0
    fade: float = 1.0
    min_texts: int = 2  # n-grams in fewer training texts are left out
    straighten: bool = True  # saved with the arrays, as formats 1 and 2 did not

    def fit(self, texts: Sequence[str]) -> tuple[Arrays, csr_array]:
        counts = list(self._count(texts))
        arrays, shared = self.choose(_frequency(counts), len(texts))
        return arrays, _matrix(counts, _column_of(arrays["buckets"]), arrays["idf"], shared)

    def tally(self, texts: Sequence[str]) -> np.ndarray:
        """For each bucket, the number of texts that have it. Tallies of shards add up."""
        return _frequency(self._count(texts))

    def choose(self, frequency: np.ndarray, rows: int) -> tuple[Arrays, int]:
        """From all texts' tally to the fitted arrays, and how many columns several texts have."""
        kept = np.flatnonzero(frequency >= self.min_texts)
        # Common n-grams first: their weights then share the processor's cache.
        rarity = (rows - frequency[kept]).astype(np.min_scalar_type(rows))  # 16 bits sort fastest
        kept = kept[np.argsort(rarity, kind="stable")[:MAX_COLUMNS]]
        in_texts = frequency[kept]
        idf = np.log((1 + rows) / (1 + in_texts)) + 1
        idf[in_texts == 1] /= 2  # or an SVM explains each text by what no other text has
        arrays = {"buckets": kept.astype(np.int32), "idf": idf.astype(np.float32)}
        arrays["straighten"] = np.array([self.straighten])
        return arrays, int((in_texts > 1).sum())

    def training_matrix(self, texts: Sequence[str], arrays: Arrays, shared: int) -> csr_array:
        """The rows that `fit` gives these of its texts."""
        counts = list(self._count(texts))
        return _matrix(counts, _column_of(arrays["buckets"]), arrays["idf"], shared)

    def load(self, arrays: Arrays) -> Transform:
        column_of, idf = _column_of(arrays["buckets"]), arrays["idf"]
        own = self._as_saved(arrays)
        return lambda texts: _matrix(list(own._count(texts)), column_of, idf, len(idf))

    def ranks(self, arrays: Arrays) -> Callable[[Sequence[str]], tuple[np.ndarray, np.ndarray]]:
        """A function from texts to the ranks of their shortest n-grams, and how many each has.

        The commonest n-gram in training has rank 1, and an unknown one has 0.
        """
        column_of = _column_of(arrays["buckets"])
        shortest = replace(self._as_saved(arrays), longest=self.shortest, reach=0)

        def look_up(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
            _, buckets, starts = zip(*shortest._count(texts), strict=True)
            return column_of[np.concatenate(buckets)], np.concatenate(list(map(np.diff, starts)))

        return look_up

    def _as_saved(self, arrays: Arrays) -> Self:
        return replace(self, straighten=bool(np.any(arrays.get("straighten", False))))

    def _count(self, texts: Sequence[str]) -> Iterator[Counts]:
        return (
            count_ngrams(
                *cut(
                    batch.code_points if self.straighten else batch.curly_code_points,
                    characters=self.characters,
                    keep_case=self.keep_case,
                    stem=self.stem,
                    limit=self.limit,
                ),
                self.shortest,
                self.longest,
                self.reach,
                self.boost,
                self.fade,
            )
            for batch in batches(texts)
        )


def _frequency(counts: Iterable[Counts]) -> np.ndarray:
    frequency = np.zeros(2**BUCKET_BITS, np.int32)
    for _, buckets, _ in counts:
        _tally(buckets, frequency)
    return frequency


def _column_of(buckets: np.ndarray) -> np.ndarray:
    """For each bucket, 1 + its column, or 0."""
    table = np.zeros(2**BUCKET_BITS, np.int32)
    table[buckets] = np.arange(1, len(buckets) + 1)
    return table


def _matrix(counts: list[Counts], column_of: np.ndarray, idf: np.ndarray, shared: int) -> csr_array:
    """Empties `counts` as it goes, so that the texts' n-grams are never held twice."""
    room = sum(len(values) for values, _, _ in counts)
    rows = sum(len(starts) - 1 for _, _, starts in counts)
    values, columns = np.empty(room, np.float32), np.empty(room, np.int32)
    starts = np.zeros(rows + 1, np.int32 if room < 2**31 else np.int64)
    row = 0
    while counts:
        row += _weigh(*counts.pop(0), column_of, idf, shared, values, columns, starts[row:])
    return csr_array((values[: starts[-1]], columns[: starts[-1]], starts), (rows, len(idf)))


@kernel
def _tally(buckets: np.ndarray, frequency: np.ndarray) -> None:
    for entry in range(len(buckets)):
        frequency[uint32(buckets[entry])] += 1


@kernel
def _weigh(
    counts: np.ndarray,
    buckets: np.ndarray,
    count_starts: np.ndarray,
    column_of: np.ndarray,
    idf: np.ndarray,
    shared: int,
    values: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
) -> int:
    """Write the known n-grams, times IDF, as rows of unit length. Return the number of rows.

    Only the first `shared` columns count towards the length. A training text thereby leaves out
    what it alone has, as a new text must, and out-of-fold scores have the scale of later ones.
    """
    for entry in range(len(buckets)):  # a loop of its own, so that cache misses overlap
        buckets[entry] = column_of[uint32(buckets[entry])]
    for row in range(len(count_starts) - 1):
        start = end = uint64(starts[row])
        for entry in range(uint64(count_starts[row]), uint64(count_starts[row + 1])):
            values[end], columns[end] = counts[entry], buckets[entry] - 1
            end += uint64(buckets[entry] > 0)
        squares = all_squares = np.float32(0)
        for entry in range(start, end):
            values[entry] *= idf[uint32(columns[entry])]
            all_squares += values[entry] ** 2
            squares += values[entry] ** 2 * np.float32(columns[entry] < shared)
        if end > start:
            scale = 1 / np.sqrt(max(squares, all_squares / 4))
            for entry in range(start, end):
                values[entry] *= scale
        starts[row + 1] = end
    return len(count_starts) - 1
