"""Counts hashed n-grams of units. Saved models depend on these hashes."""

import numpy as np
from numba import uint32, uint64

from wec.features.units import EDGE
from wec.kernel import kernel

BUCKET_BITS = 22


@kernel
def _mix(state: np.uint64, unit: np.uint64) -> np.uint64:
    return (state ^ (state >> uint64(32)) ^ unit) * uint64(0x9E3779B97F4A7C15)


@kernel
def _bucket(state: np.uint64) -> np.uint32:
    return uint32(_mix(state, uint64(0)) >> uint64(64 - BUCKET_BITS))


@kernel
def _list_ngrams(
    units: np.ndarray, shortest: int, longest: int, reach: int, buckets: np.ndarray, at: np.ndarray
) -> int:
    """Fill in each n-gram of one text and where it starts, in order. Return how many."""
    count = uint64(0)
    for first in range(len(units)):
        state = uint64(1)
        for length in range(1, min(longest, len(units) - first) + 1):
            state = _mix(state, uint64(units[uint64(first + length - 1)]))
            if length >= shortest and (length > 1 or units[first] != EDGE):
                buckets[count], at[count] = _bucket(state), first
                count += uint64(1)
        for other in range(first + 1, min(first + reach + 1, len(units))):
            one, two = uint64(units[first]), uint64(units[uint64(other)])
            buckets[count] = _bucket(_mix(_mix(uint64(2), min(one, two)), max(one, two)))
            at[count] = first
            count += uint64(1)
    return int(count)


@kernel
def count_ngrams(
    units: np.ndarray,
    offsets: np.ndarray,
    shortest: int,
    longest: int,
    reach: int,
    boost: float,
    fade: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return CSR parts: a row a text, a column a bucket, 1 + log(count) as the value.

    Units up to `reach` apart also count as an unordered pair. A value is multiplied by
    1 + `boost` at the start of a text, and by 1 + `boost` / 2 after `fade` units.
    """
    each_unit = longest - shortest + 1 + reach
    values = np.empty(len(units) * each_unit, np.float32)
    columns = np.empty(len(units) * each_unit, np.int32)
    row_starts = np.zeros(len(offsets), np.int64)
    most = 0
    for text in range(len(offsets) - 1):
        most = max(most, (offsets[text + 1] - offsets[text]) * each_unit)
    buckets, at = np.empty(most, np.uint32), np.empty(most, np.uint32)
    slots = np.empty(8 * most + 1, np.uint32)  # a hash table: bucket -> 1 + its place in `buckets`
    counts = np.empty(most, np.uint32)
    for text in range(len(offsets) - 1):
        own = units[offsets[text] : offsets[text + 1]]
        found = _list_ngrams(own, shortest, longest, reach, buckets, at)
        size = 1
        while size < 4 * found:
            size *= 2
        slots[:size] = 0
        mask, distinct = uint64(size - 1), uint64(0)
        for gram in range(found):
            bucket = buckets[gram]
            slot = uint64(bucket) * uint64(5) & mask  # spread, for tables wider than the buckets
            while slots[slot] and buckets[slots[slot] - uint64(1)] != bucket:
                slot = (slot + uint64(1)) & mask
            if slots[slot]:
                counts[slots[slot] - uint64(1)] += 1
            else:
                buckets[distinct], at[distinct], counts[distinct] = bucket, at[gram], 1
                distinct += uint64(1)
                slots[slot] = distinct
        start = uint64(row_starts[text])
        for place in range(distinct):
            value = 1 + np.float32(boost * fade) / (np.float32(fade) + np.float32(at[place]))
            if counts[place] > 1:
                value *= 1 + np.log(np.float32(counts[place]))
            values[start + place], columns[start + place] = value, buckets[place]
        row_starts[text + 1] = start + distinct
    return values[: row_starts[-1]], columns[: row_starts[-1]], row_starts
