"""Passages that many training texts share, and that do not settle the label."""

import numpy as np
from numba import uint64

from wec.features.boilerplate.words import Words
from wec.kernel import kernel
from wec.store.bundle import Arrays

SHINGLE = 5  # words and signs
_BITS = 20
_LEAST_TEXTS, _LEAST_SHARE = 10, 0.004  # that make a shingle common
_FIXED = 0.8  # how often a shingle's first four words lead to it, and likewise its last four
_OVERLAP = 0.15  # a shingle this much rarer than one that it overlaps is not of the same passage
# A run of shingles is removed when their weights add up to enough. If it leans to some classes, it
# is worth keeping unless it is so long that it drowns the rest of the text.
_ENOUGH, _NEUTRAL, _LEANING = 20, 10, 1
_HARMLESS_WORDS, _HARMLESS_SHARE = 30, 0.15  # a text with less than both stays whole
_LEAST_REMOVED = 0.05  # of all characters, below which removing is not worth its time
_NAME_WORDS, _SCRAP_WORDS = 3, 8
_FIELD_WORDS = 12  # the most that a filled-in name, date or number takes


def learn(words: Words, labels: np.ndarray) -> Arrays:
    """The hashes of such passages' shingles, in order, their weights, and the passages' fields."""
    hashes, rows = _fixed_shingles(words.hashes, words.offsets, _least(labels))
    shingles, leans, settles = _leanings(hashes, rows, labels)
    shingles, weights = shingles[~settles], np.where(leans, _LEANING, _NEUTRAL)[~settles]
    spans = _rest(words.hashes, words.offsets, shingles, weights)
    places = np.append(words.starts, len(words.codes)).astype(int)
    whole = words.spans[np.unique(spans[:, 0])]
    removed = np.diff(places[whole[:, 1:]]).sum() - np.diff(places[spans[:, 1:3]]).sum()
    if removed <= _LEAST_REMOVED * len(words.codes):
        return {}
    return {"shingles": shingles, "shingle_weights": weights} | _fields(words, spans, labels)


def remove(words: Words, arrays: Arrays) -> Words:
    """A text that has nothing but such passages and their fields stays whole."""
    if "shingles" not in arrays:
        return words
    spans = _rest(words.hashes, words.offsets, arrays["shingles"], arrays["shingle_weights"])
    if not len(spans):
        return words
    spans[:, 1] += np.isin(spans[:, 3:] + np.arange(_NAME_WORDS), arrays["names"]).sum(axis=1)
    lengths = spans[:, 2] - spans[:, 1]
    is_field = np.isin(spans[:, 3], arrays["fields"]) & (lengths <= _FIELD_WORDS) | (lengths <= 0)
    # Some representations stress a text's start, so scraps go last.
    order = np.lexsort((-lengths.clip(max=_SCRAP_WORDS), spans[:, 0]))
    return Words(words.keep(spans[order[~is_field[order]]]))


def _fields(words: Words, spans: np.ndarray, labels: np.ndarray) -> Arrays:
    """Where names and numbers are filled in, which say nothing of the class.

    `fields` are slots that hold little else. Where a name leads straight into the text, `names`
    has the slot plus the place of each of its words.
    """
    rows, firsts, ends, slots = spans.T
    slots, numbers, texts = np.unique(slots, return_inverse=True, return_counts=True)
    is_short = np.bincount(numbers, ends - firsts > _FIELD_WORDS) < 0.1 * texts
    owners, steps = np.nonzero(firsts[:, None] + np.arange(_FIELD_WORDS) < ends[:, None])
    places, numbers = firsts[owners] + steps, numbers[owners]
    initials = words.codes[words.starts[places]].view("U1")
    fillings = numbers << 32 | words.hashes[places]
    common, leans, _ = _leanings(fillings, rows[owners], labels)

    def share(chosen: np.ndarray) -> np.ndarray:  # slots x places
        counts = np.bincount(numbers * _FIELD_WORDS + steps, chosen, len(slots) * _FIELD_WORDS)
        return counts.reshape(-1, _FIELD_WORDS) / texts[:, None] * (texts >= _LEAST_TEXTS)[:, None]

    names = share(np.strings.isupper(initials) | np.strings.isdigit(initials))
    tells = share(np.isin(fillings, common[leans])).cumsum(axis=1) > 0.2
    are_names = names.sum(axis=1) > 0.4 * share(np.strings.isalnum(initials)).sum(axis=1)
    leading = (names < 0.9).argmax(axis=1) - 1  # the last capital may be the text's own
    is_name = (np.arange(_FIELD_WORDS) < leading[:, None]) & ~tells
    named, place = np.nonzero(is_name & (leading <= _NAME_WORDS)[:, None])
    return {"fields": slots[is_short & are_names & ~tells[:, -1]], "names": slots[named] + place}


def _leanings(
    hashes: np.ndarray, rows: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The common hashes, whether each leans to some classes, and whether it settles the class."""
    distinct, numbers, texts = np.unique(hashes, return_inverse=True, return_counts=True)
    prior = np.bincount(labels) / len(labels)
    cells, counts = np.unique(numbers * len(prior) + labels[rows], return_counts=True)
    # The chance that two texts have the same label: if both have the hash, if one has, and any.
    both = np.bincount(cells // len(prior), counts * (counts - 1)) / (texts * (texts - 1)).clip(1)
    one, chance = np.bincount(numbers, prior[labels[rows]]) / texts, prior @ prior
    leans = both - 2 * one + chance > (0.1 + 2 / texts) * (1 - chance)
    settles = leans & (both - chance > 0.5 * (1 - chance))
    common = texts >= _least(labels)
    return distinct[common], leans[common], settles[common]


def _least(labels: np.ndarray) -> float:
    return max(_LEAST_TEXTS, _LEAST_SHARE * len(labels))


@kernel
def _hash(words: np.ndarray, first: int, length: int) -> np.uint64:
    state = uint64(0)
    for step in range(length):
        state = (state + uint64(words[uint64(first + step)])) * uint64(0x9E3779B97F4A7C15)
    return state >> uint64(32)


@kernel
def _fixed_shingles(
    words: np.ndarray, offsets: np.ndarray, least: float
) -> tuple[np.ndarray, np.ndarray]:
    """Common shingles, each once for a text that has it, and those texts' rows.

    Everyday phrases go on in many ways, and so does a passage's end. Neither counts as fixed.
    """
    shift = uint64(32 - _BITS)
    whole, part = np.zeros(2**_BITS, np.int32), np.zeros(2**_BITS, np.int32)
    for row in range(len(offsets) - 1):
        for at in range(offsets[row], offsets[row + 1] - SHINGLE + 2):
            part[_hash(words, at, SHINGLE - 1) >> shift] += 1
        for at in range(offsets[row], offsets[row + 1] - SHINGLE + 1):
            whole[_hash(words, at, SHINGLE) >> shift] += 1
    hashes, rows = np.empty(len(words), np.uint32), np.empty(len(words), np.int32)
    last_row, found = np.zeros(2**_BITS, np.int32), 0
    for row in range(len(offsets) - 1):
        first, end = offsets[row], offsets[row + 1] - SHINGLE + 1
        for at in range(first, end):
            shingle = _hash(words, at, SHINGLE)
            count = whole[shingle >> shift]
            if count < least or last_row[shingle >> shift] > row:
                continue
            head, tail = _hash(words, at, SHINGLE - 1), _hash(words, at + 1, SHINGLE - 1)
            if count < _FIXED * max(part[head >> shift], part[tail >> shift]):
                continue
            most = 0
            for other in range(max(first, at - SHINGLE + 1), min(end, at + SHINGLE)):
                most = max(most, whole[_hash(words, other, SHINGLE) >> shift])
            if count >= _OVERLAP * most:
                hashes[found], rows[found], last_row[shingle >> shift] = shingle, row, row + 1
                found += 1
    return hashes[:found], rows[:found]


@kernel
def _rest(
    words: np.ndarray, offsets: np.ndarray, shingles: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The spans that such passages leave of their texts, each with its slot as a fourth number.

    A slot is a hash of the shingles on either side. A text that is all passage has no span.
    """
    sieve = np.zeros(2**16, np.bool_)  # spares nearly every other shingle a search
    for place in range(len(shingles)):
        sieve[shingles[place] >> 16] = True
    left, found = np.empty((len(words) // SHINGLE + len(offsets), 4), np.int64), 0
    for row in range(len(offsets) - 1):
        kept_from, end = offsets[row], offsets[row + 1]
        if end - kept_from < SHINGLE:
            continue
        run, total, before, removed, earlier = kept_from, 0, np.int64(0), 0, found
        for at in range(offsets[row], end - SHINGLE + 2):
            shingle = _hash(words, min(at, end - SHINGLE), SHINGLE)
            if at <= end - SHINGLE and sieve[shingle >> uint64(16)]:
                place = np.searchsorted(shingles, shingle)
                if place < len(shingles) and shingles[place] == shingle:
                    total += weights[place]
                    continue
            if total >= _ENOUGH:
                if run > kept_from:
                    left[found, 0], left[found, 1], left[found, 2] = row, kept_from, run
                    left[found, 3] = 3 * before + np.int64(_hash(words, run, SHINGLE))
                    found += 1
                removed += at + SHINGLE - 1 - max(run, kept_from)
                kept_from, before = at + SHINGLE - 1, np.int64(_hash(words, at - 1, SHINGLE))
            run, total = at + 1, 0
        if removed < min(_HARMLESS_WORDS, _HARMLESS_SHARE * (end - offsets[row])):
            found = earlier
        elif kept_from < end:
            left[found, 0], left[found, 1], left[found, 2] = row, kept_from, end
            left[found, 3] = 3 * before
            found += 1
    return left[:found]
