"""Finds copies and near-copies of texts: replies, quoted threads and filled-in templates.

A text is a set of shingles, its pairs of neighbouring words, less those that are boilerplate. Its
sketch is the few shingles with the smallest hashes, as in MinHash. A text that holds two thirds
of another's sketch is its near-copy. Saved fingerprints depend on the hashes here.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import batched

import numpy as np
from numba import uint64
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components

from wec.data.normalising import plain
from wec.kernel import kernel

NEW, NEAR_COPY, COPY = range(3)

_SKETCH = 12  # shingles a text
_ENOUGH = 5  # shared shingles that make a near-copy, however much else it holds
_MOST_SHINGLES = 2000  # of one text
_MOST_MATCHES = 6  # of one text; the rest are reached through these
_COMMON = 8  # the fewest texts that can share boilerplate
_PURE = 0.8  # the share of one label above which a shared passage gives the label away
_TANGLE = 50  # the most texts with mixed labels that near-copies may chain together
_SURVEYED = 4_000_000  # shingles among which boilerplate is sought
_BUCKETS = 1 << 22

_GAP, _LETTER, _DIGIT, _ALONE, _MARK = range(5)
_KINDS = np.full(0x10000, _LETTER, np.uint8)
_KINDS[:0xC0] = _KINDS[0x2000:0x2070] = _KINDS[0x3000:0x3040] = _MARK
_KINDS[:0x21], _KINDS[0x30:0x3A], _KINDS[0x61:0x7B] = _GAP, _DIGIT, _LETTER
# Symbols, and scripts without spaces between words: each character counts as a word.
for _first, _end in (0xE00, 0x10A0), (0x1780, 0x1800), (0x2190, 0x2C00), (0x3040, 0xA000):
    _KINDS[_first:_end] = _ALONE
_KINDS[-1] = _ALONE  # stands for all beyond it, such as emoji


def numbered(keys: Iterable[Hashable]) -> np.ndarray:
    """Equal keys get the same number, from 0 in order of appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


def connected(count: int, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Number `count` things so that each of `one` has the number of its `other`."""
    links = coo_array((np.ones(len(one), bool), (one, other)), shape=(count, count))
    return connected_components(links, directed=False)[1].astype(np.int64)


def group_near_copies(texts: Sequence[str], labels: Iterable[Hashable]) -> np.ndarray:
    """A number for each text, from 0, that it shares with its copies and near-copies.

    The labels only tell a template, which gives the label away, from boilerplate, which does not.
    """
    distinct = _Distinct(texts, numbered(labels))
    count = len(distinct.keys)
    index = _index(distinct.sketches, max(16, distinct.sketches.size.bit_length()))
    matches = _match(distinct.shingles, distinct.starts, distinct.is_boilerplate, *index)
    one, place = np.nonzero(matches >= 0)
    other = matches[one, place]
    group_of = connected(count, one, other)
    _, sizes, commonest, _ = _label_counts(group_of, distinct.labels)
    sound = ((sizes <= _TANGLE) | (commonest >= _PURE * sizes))[group_of[one]]
    return connected(count, one[sound], other[sound])[distinct.of_text]


@dataclass(frozen=True, eq=False)
class Fingerprints:
    """Recognises a set of texts, in 32 bytes for each. `vars` of it is plain arrays to save."""

    keys: np.ndarray  # a hash of each text's words
    sketches: np.ndarray  # texts x _SKETCH; 16 bits a shingle, too few to tell which words it was
    boilerplate: np.ndarray
    total: np.ndarray  # one number: how many distinct texts there were

    @classmethod
    def of(
        cls, texts: Sequence[str], labels: Iterable[Hashable], most: int | None = None
    ) -> Fingerprints:
        """With more than `most` distinct texts, those of a sample."""
        distinct = _Distinct(texts, numbered(labels))
        return cls(
            distinct.keys[:most].copy(),
            distinct.sketches[:most].astype(np.uint16),
            np.flatnonzero(distinct.is_boilerplate).astype(np.uint32),
            np.array([len(distinct.keys)]),
        )

    def find(self, texts: Sequence[str]) -> np.ndarray:
        """NEW, NEAR_COPY or COPY for each text. A copy differs at most in case, spacing,
        punctuation and words with digits."""
        keys, shingles, starts = _shingled(texts)
        near = _match(shingles, starts, *self._lookup)[:, 0] >= 0
        same = np.searchsorted(self.keys, keys) < np.searchsorted(self.keys, keys, "right")
        return np.where(same, COPY, np.where(near, NEAR_COPY, NEW))

    @cached_property
    def _lookup(self) -> tuple[np.ndarray, ...]:
        is_boilerplate = np.zeros(_BUCKETS, bool)
        is_boilerplate[self.boilerplate] = True
        return is_boilerplate, *_index(self.sketches, 16)


class _Distinct:
    """The texts that differ in their words, in the order of their keys."""

    def __init__(self, texts: Sequence[str], labels: np.ndarray) -> None:
        keys, shingles, starts = _shingled(texts)
        self.keys, first, self.of_text = np.unique(keys, return_index=True, return_inverse=True)
        self.labels, self.shingles, self.starts = labels[first], shingles, starts[first]
        self.is_boilerplate = np.zeros(_BUCKETS, bool)
        self.is_boilerplate[self._boilerplate() % _BUCKETS] = True
        self.sketches = _sketch(shingles, self.starts, self.is_boilerplate)

    def _boilerplate(self) -> np.ndarray:
        """The shingles that many texts share, whatever their labels."""
        sizes = self.starts[:, 1] - self.starts[:, 0]
        sizes = sizes[sizes.cumsum() <= _SURVEYED]
        labels = self.labels[: len(sizes)]
        places = np.repeat(self.starts[: len(sizes), 1] - sizes.cumsum(), sizes)
        surveyed = self.shingles[places + np.arange(len(places))]
        shingles, texts, commonest, label = _label_counts(surveyed, np.repeat(labels, sizes))
        pure = np.maximum(_PURE, (1 + np.bincount(labels)[label] / len(labels)) / 2)
        return shingles[(texts >= _COMMON) & (commonest <= pure * texts)]


def _label_counts(keys: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each distinct key, its rows, the rows of its commonest label, and that label."""
    pairs, rows = np.unique(keys.astype(np.int64) << 31 | labels, return_counts=True)
    firsts = np.flatnonzero(np.diff(pairs >> 31, prepend=-1))
    best = np.maximum.reduceat(rows << 31 | pairs & 0x7FFFFFFF, firsts)
    return pairs[firsts] >> 31, np.add.reduceat(rows, firsts), best >> 31, best & 0x7FFFFFFF


def _shingled(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each text's key, all their shingles, and where each text's shingles start and end."""
    parts = []
    for batch in list(batched(texts, 1000, strict=False)) or [()]:
        folded = [plain(text).casefold() + " " for text in batch]
        codes = np.frombuffer("".join(folded).encode("utf-32-le", "surrogatepass"), np.uint32)
        parts.append(_shingle(codes, np.cumsum([0, *map(len, folded)]), _KINDS))
    keys, shingles, sizes = map(np.concatenate, zip(*parts, strict=True))
    return keys, shingles, np.column_stack([sizes.cumsum() - sizes, sizes.cumsum()])


def _index(sketches: np.ndarray, bits: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The texts by the last bits of their sketches' shingles, where each run starts, and sizes."""
    texts, places = np.nonzero(sketches)
    buckets = sketches[texts, places].astype(np.int64) % (1 << bits)
    runs = np.bincount(buckets + 1, minlength=(1 << bits) + 1).cumsum()
    return np.sort(buckets << 32 | texts) & 0xFFFFFFFF, runs, np.count_nonzero(sketches, axis=1)


@kernel
def _mix(state: np.uint64, unit: np.uint64) -> np.uint64:
    state = (state ^ unit) * uint64(0x9E3779B97F4A7C15)
    return state ^ (state >> uint64(32))


@kernel
def _shingle(
    codes: np.ndarray, starts: np.ndarray, kinds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    keys, sizes = np.zeros(len(starts) - 1, np.uint64), np.zeros(len(starts) - 1, np.int64)
    shingles, count = np.empty(len(codes), np.uint32), 0
    recent = np.zeros(1 << 13, np.uint64)  # so that a text lists a shingle once
    for text in range(len(keys)):
        key = word = previous = uint64(0)
        # Words with digits are left out, unless there are no others, as in a row of term counts.
        for literal in range(2):
            has_digit, last = False, _GAP
            for code in codes[starts[text] : starts[text + 1]]:
                kind = kinds[min(code, 0xFFFF)]
                if literal and kind in (_DIGIT, _MARK):
                    kind = _LETTER
                if word and (kind in (_GAP, _MARK, _ALONE) or last == _ALONE):
                    if not has_digit:
                        key = _mix(key, word)
                        pair = _mix(previous * uint64(31), word) >> uint64(32)
                        stamp, slot = pair << uint64(32) | uint64(text), pair & uint64(0x1FFF)
                        if previous and recent[slot] != stamp and sizes[text] < _MOST_SHINGLES:
                            recent[slot], shingles[count] = stamp, pair
                            sizes[text] += 1
                            count += 1
                        previous = word
                    word, has_digit = uint64(0), False
                if kind not in (_GAP, _MARK):
                    word = _mix(word, uint64(code))
                    has_digit |= kind == _DIGIT
                last = kind
            if key:
                break
        keys[text] = key
    return keys, shingles[:count].copy(), sizes


@kernel
def _sketch(shingles: np.ndarray, starts: np.ndarray, is_boilerplate: np.ndarray) -> np.ndarray:
    """Each text's smallest shingles, in order. Zeros fill a short text's sketch."""
    sketches = np.zeros((len(starts), _SKETCH), np.uint32)
    for text in range(len(starts)):
        own = sketches[text]
        for shingle in shingles[starts[text, 0] : starts[text, 1]]:
            if (not own[-1] or shingle < own[-1]) and not is_boilerplate[shingle % _BUCKETS]:
                place = _SKETCH - 1
                while place and (not own[place - 1] or shingle < own[place - 1]):
                    own[place] = own[place - 1]
                    place -= 1
                own[place] = shingle
    return sketches


@kernel
def _match(
    shingles: np.ndarray,
    starts: np.ndarray,
    is_boilerplate: np.ndarray,
    holders: np.ndarray,
    runs: np.ndarray,
    sizes: np.ndarray,
) -> np.ndarray:
    """For each text, some of the indexed texts that it nearly holds, and then -1s."""
    matches = np.full((len(starts), _MOST_MATCHES), -1, np.int32)
    hits = np.zeros(len(sizes), np.int32)
    met = np.empty(len(sizes), np.int64)
    longest = 64 + 4 * len(holders) // len(runs)  # of a run that is read: keeps the time linear
    for text in range(len(starts)):
        own = count = found = 0
        for shingle in shingles[starts[text, 0] : starts[text, 1]]:
            if not is_boilerplate[shingle % _BUCKETS]:
                own += 1
                bucket = shingle & (len(runs) - 2)
                for at in range(runs[bucket], min(runs[bucket + 1], runs[bucket] + longest)):
                    if not hits[holders[at]]:
                        met[count] = holders[at]
                        count += 1
                    hits[holders[at]] += 1
        for other in met[:count]:
            shared, hits[other] = hits[other], 0
            is_much = shared >= _ENOUGH or (shared >= 2 and shared >= max(sizes[other], own - 1))
            if is_much and 3 * shared >= 2 * sizes[other] and found < _MOST_MATCHES:
                matches[text, found] = other
                found += 1
    return matches
