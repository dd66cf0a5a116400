"""Finds copies and near-copies of texts: replies, quoted threads and filled-in templates.

A text is a set of shingles: its pairs of neighbouring words. Its sketch, as in MinHash, is the few
with the smallest hashes, boilerplate left out. A text that holds most of another's sketch is its
near-copy. Saved fingerprints depend on the hashes and the constants here.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import batched

import numpy as np
from numba import uint64
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components

from wec.data.normalising import plain
from wec.kernel import kernel

NEW, NEAR_COPY, COPY = range(3)

_SKETCH = 12  # shingles a text
_FILLED_IN = 4  # texts that share the very same part of a text, and so show it to be a template
_RARE = 40  # the most sketches that a rare shingle is in
_MOST_SHINGLES = 2000  # of one text
_MOST_MATCHES = 6  # of one text; the rest are reached through these
_PURE = 0.8  # the share of one label above which a shared passage gives the label away
_COMMON = 8  # the fewest texts that can share boilerplate
_PASSAGE = 6  # common phrases of four words, one after another, that make boilerplate
_EVERYWHERE = 0.05  # the share of the texts that makes a single phrase boilerplate
_TANGLE = 30  # the most texts with mixed labels that near-copies may chain together
_SURVEYED = 4_000_000  # shingles among which boilerplate is sought
_BUCKETS = 1 << 22
_BOILERPLATE = 1 << 31  # the bit that marks such a shingle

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
    """A number for each text, from 0, that it shares with its copies and near-copies."""
    return Survey(texts, labels).groups()


@dataclass(frozen=True, eq=False)
class Fingerprints:
    """Recognises a set of texts, in 32 bytes for each. `asdict` of it is plain arrays."""

    keys: np.ndarray  # a hash of each text's words
    sketches: np.ndarray  # texts x _SKETCH; 16 bits a shingle, too few to tell which words it was
    boilerplate: np.ndarray  # as `_common` gives it
    total: np.ndarray  # one number: how many distinct texts there were

    @classmethod
    def of(
        cls, texts: Sequence[str], labels: Iterable[Hashable], most: int | None = None
    ) -> Fingerprints:
        return Survey(texts, labels).fingerprints(most)

    def find(self, texts: Sequence[str]) -> np.ndarray:
        """NEW, NEAR_COPY or COPY for each text. A copy differs at most in case, spacing,
        punctuation and words with digits."""
        keys, shingles, starts = _shingled(texts)
        _mark_boilerplate(shingles, starts, _weights(self.boilerplate))
        near = _match(shingles, starts, *_index(self.sketches, 16), numbered([]))[:, 0] >= 0
        same = np.searchsorted(self.keys, keys) < np.searchsorted(self.keys, keys, "right")
        return np.where(same, COPY, np.where(near, NEAR_COPY, NEW))


@dataclass(frozen=True, eq=False)
class Copies:
    groups: np.ndarray  # as `group_near_copies` gives them
    fingerprints: Fingerprints


class Survey:
    """The texts that differ in their words, in the order of their keys.

    The labels only tell a template, which gives the label away, from boilerplate, which does not.
    """

    def __init__(self, texts: Sequence[str], labels: Iterable[Hashable]) -> None:
        keys, shingles, starts = _shingled(texts)
        self.keys, first, self.of_text = np.unique(keys, return_index=True, return_inverse=True)
        self.labels, self.shingles, self.starts = numbered(labels)[first], shingles, starts[first]
        self.boilerplate = self._common()
        _mark_boilerplate(shingles, self.starts, _weights(self.boilerplate))
        self.sketches = _sketch(shingles, self.starts)

    def groups(self) -> np.ndarray:
        index = _index(self.sketches, max(16, self.sketches.size.bit_length()))
        matches = _match(self.shingles, self.starts, *index, self.labels)
        one, other = np.nonzero(matches >= 0)[0], matches[matches >= 0]
        group_of = connected(len(matches), one, other)
        _, sizes, commonest, _ = _label_counts(group_of, self.labels)
        # A chain of links through many texts of mixed labels is cut where the label changes.
        sound = ((sizes <= _TANGLE) | (commonest >= _PURE * sizes))[group_of[one]]
        sound |= self.labels[one] == self.labels[other]
        return connected(len(matches), one[sound], other[sound])[self.of_text]

    def fingerprints(self, most: int | None = None) -> Fingerprints:
        """With more than `most` distinct texts, those of a sample."""
        return Fingerprints(
            self.keys[:most].copy(),
            self.sketches[:most].astype(np.uint16),
            self.boilerplate,
            np.array([len(self.keys)]),
        )

    def _common(self) -> np.ndarray:
        """The phrases that many texts share, whatever their labels: a bucket and a weight each."""
        sizes = np.maximum(self.starts[:, 1] - self.starts[:, 0] - 2, 0)
        sizes = sizes[sizes.cumsum() <= _SURVEYED]
        labels = self.labels[: len(sizes)]
        places = np.repeat(self.starts[: len(sizes), 0] + sizes - sizes.cumsum(), sizes)
        places += np.arange(len(places))
        found = _phrase(self.shingles[places], self.shingles[places + 2])
        phrases, texts, commonest, label = _label_counts(found, np.repeat(labels, sizes))
        pure = np.maximum(_PURE, (1 + np.bincount(labels)[label] / len(labels)) / 2)
        weights = np.where(texts >= _EVERYWHERE * len(labels), _PASSAGE, 1)
        common = (texts >= _COMMON) & (commonest <= pure * texts)
        return np.unique((phrases % _BUCKETS << 8 | weights)[common]).astype(np.uint32)


def _weights(boilerplate: np.ndarray) -> np.ndarray:
    weights = np.zeros(_BUCKETS, np.uint8)
    weights[boilerplate >> 8] = boilerplate & 0xFF
    return weights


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
        folded = [plain(text).casefold().removeprefix("re:") + " " for text in batch]
        codes = np.frombuffer("".join(folded).encode("utf-32-le", "surrogatepass"), np.uint32)
        parts.append(_shingle(codes, np.cumsum([0, *map(len, folded)]), _KINDS))
    keys, shingles, sizes = map(np.concatenate, zip(*parts, strict=True))
    return keys, shingles, np.column_stack([sizes.cumsum() - sizes, sizes.cumsum()])


def _index(sketches: np.ndarray, bits: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The sketches, their texts in runs by the shingles' last bits, and where each run starts."""
    texts, places = np.nonzero(sketches)
    buckets = sketches[texts, places].astype(np.int64) % (1 << bits)
    runs = np.bincount(buckets + 1, minlength=(1 << bits) + 1).cumsum()
    return sketches.astype(np.uint32), np.sort(buckets << 32 | texts).astype(np.uint32), runs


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
                        pair = _mix(previous * uint64(31), word) >> uint64(33)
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
def _phrase(shingle: np.ndarray, next_but_one: np.ndarray) -> np.ndarray:
    return (shingle * 69069 + next_but_one) & 0x7FFFFFFF


@kernel
def _mark_boilerplate(shingles: np.ndarray, starts: np.ndarray, weights: np.ndarray) -> None:
    for first, end in starts:
        begun, weight = first, 0
        for at in range(first, end - 2):
            own = weights[_phrase(shingles[at], shingles[at + 2]) % _BUCKETS]
            weight = weight + own if own else 0
            if weight >= _PASSAGE:
                for place in range(begun, at + 3):
                    shingles[place] |= _BOILERPLATE
            if not 0 < weight < _PASSAGE:
                begun = at + 1


@kernel
def _sketch(shingles: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each text's smallest shingles, in order. Zeros fill a short text's sketch."""
    sketches = np.zeros((len(starts), _SKETCH), np.uint32)
    for text in range(len(starts)):
        own = sketches[text]
        for shingle in shingles[starts[text, 0] : starts[text, 1]]:
            if shingle < (own[-1] or _BOILERPLATE):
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
    sketches: np.ndarray,
    holders: np.ndarray,
    runs: np.ndarray,
    labels: np.ndarray,
) -> np.ndarray:
    """For each text, some of the sketched texts that it nearly holds, and then -1s.

    With `labels`, the texts are the sketched ones, and short templates of one label match too.
    """
    matches = np.full((len(starts), _MOST_MATCHES), -1, np.int32)
    hits, met = np.zeros(len(sketches), np.int32), np.empty(len(sketches), np.uint32)
    last_text, mask = np.full(len(runs), -1, np.int32), len(runs) - 2  # by bucket
    cores = np.zeros((1 << 12, 2), np.int32)  # by a hash of shared shingles: the text, how often
    longest = 16 + 4 * len(holders) // len(runs)  # of a run that is read: keeps the time linear
    for text in range(len(starts)):
        own = count = found = 0
        for shingle in shingles[starts[text, 0] : starts[text, 1]]:
            own += shingle < _BOILERPLATE
            bucket = shingle & mask
            last_text[bucket] = text
            for at in range(runs[bucket], min(runs[bucket + 1], runs[bucket] + longest)):
                hits[holders[at]] += 1
                if hits[holders[at]] == 1:
                    met[count] = holders[at]
                    count += 1
        for other in met[:count]:
            if found < _MOST_MATCHES and (hits[other] > 1 or not sketches[other, -1]):
                size = shared = rare = core = 0
                for shingle in sketches[other]:
                    size, bucket = size + (shingle > 0), shingle & mask
                    if shingle and last_text[bucket] == text:
                        shared, core = shared + 1, (core + shingle) % len(cores)
                        rare += runs[bucket + 1] - runs[bucket] <= _RARE
                is_kin, most = len(labels) > 0 and labels[text] == labels[other], max(size, own)
                # Short texts are often alike by chance, and a long text may hold one by chance.
                is_near = shared >= 5 and 5 * shared >= 4 * size
                is_near |= shared == size and (size > 2 or (size == 2 and (is_kin or own <= 3)))
                is_near = (is_near and own <= 10 * size) or 3 * shared >= 2 * _SKETCH
                if is_kin and other != text and shared >= max(2, (0.4 if rare else 0.51) * most):
                    cores[core, 1] = 1 + cores[core, 1] * (cores[core, 0] == text)
                    cores[core, 0] = text
                    is_near |= cores[core, 1] >= _FILLED_IN
                if is_near:
                    matches[text, found] = other
                    found += 1
            hits[other] = 0
    return matches
