"""Openings and endings that are more like boilerplate than like the training texts.

Each word has the log odds of two unigram models. One is the training texts'. The other mixes the
lists of `words.toml` with rare and unknown words.
"""

import tomllib
from functools import cache
from importlib.resources import files

import numpy as np
from numba import uint64

from wec.features.batch import Batch
from wec.features.boilerplate.words import Words
from wec.kernel import kernel
from wec.store.bundle import Arrays

_BITS = 20
_STEP = 1 / 16  # of the log odds, which are saved as bytes
_ZIPF = {"letters": (0.08, 4.0), "prose": (0.075, 2.2)}  # a listed word's share is a / (b + rank)
_RARE = 1e-4  # the largest share that a word outside the lists has
_UNKNOWN = 1.5  # how many times as likely as training makes it, where a rare word has 1
_LEFT_WHOLE = 0.997  # of ordinary texts keep their opening, and as many their ending
_LEAST_THRESHOLD = 8.0
_REACH = 400  # the most words cut from an end, where training has texts that long
_LIFT = -0.05  # so that a long text is not cut for being slightly unusual throughout


def learn(words: Words) -> Arrays:
    counts = _count(words.hashes)
    english, *others = _languages()
    own = max(others, key=lambda other: other[1] @ (counts[other[0]] > 1))
    is_own = own[1] @ (counts[own[0]] > 1) > english[1] @ (counts[english[0]] > 1)
    listed = np.zeros(2**_BITS, np.float32)
    for buckets, shares in [english, own] if is_own else [english]:
        listed[buckets] = np.maximum(listed[buckets], shares)
    buckets = np.flatnonzero((counts > 0) | (listed > 0))
    counts, listed, total = counts[buckets], listed[buckets], len(words.hashes) + 1
    new = (counts == 1).sum() + 1  # words that as much new text would bring, by Good and Turing
    # 35% of boilerplate is rare words. Where the lists fit badly, training's words fill the gap.
    scale = 0.35 * total / (counts.clip(max=_RARE * total).sum() + _UNKNOWN * new)
    gap = max(0, 0.7 - listed[counts > 1].sum())

    def odds(count: np.ndarray, share: np.ndarray) -> np.ndarray:
        known = scale * (_RARE * total / count.clip(1)).clip(max=1) + 0.7 * gap
        ratio = np.where(count > 0, known, scale * _UNKNOWN + 0.3 * gap * total / new)
        ratio += share * total / (count + 0.5)
        return (np.log(ratio) / _STEP).round().clip(-60, 60).astype(np.int8)

    arrays = {"words": buckets.astype(np.int32), "unknown": odds(np.zeros(1), np.zeros(1))}
    # A third of the texts stand for new ones, and so are scored without their own words.
    held = np.repeat(words.spans[:, 0] % 3 == 0, np.diff(words.offsets))
    others = counts - _count(words.hashes[held])[buckets]
    table = table_of(arrays | {"odds": odds(total / (others.sum() + 1) * others, listed)})
    long, longer = np.quantile(np.diff(words.offsets), [0.9, 0.99]) + 1
    usual_length = longer * longer / long + 10  # about 99.9% are no longer
    given = words.codes, words.hashes, words.starts, _reach(usual_length)
    gains = [
        _trim(*given, words.spans[::3].copy(), table, _LIFT, np.array(one_end))
        for one_end in ((0, np.inf), (np.inf, 0))
    ]
    arrays["odds"] = odds(counts, listed)
    return arrays | {
        "thresholds": np.quantile(gains, _LEFT_WHOLE, axis=1).clip(_LEAST_THRESHOLD),
        "mean_odds": np.array([_STEP * arrays["odds"] @ counts / total]),
        "usual_length": np.array([usual_length]),
    }


def table_of(arrays: Arrays) -> np.ndarray:
    table = np.full(2**_BITS, arrays["unknown"][0], np.int8)
    table[arrays["words"]] = arrays["odds"]
    return table


def trim(words: Words, table: np.ndarray, arrays: Arrays) -> tuple[np.ndarray, np.ndarray]:
    """The spans of the texts that lose an end, and for every text how far to trust its scores."""
    spans = words.spans
    given = words.codes, words.hashes, words.starts, _reach(arrays["usual_length"][0])
    is_cut = _trim(*given, spans, table, _LIFT, arrays["thresholds"]) > 0
    trust = 1 / np.maximum((spans[:, 2] - spans[:, 1]) / arrays["usual_length"], 1)
    if len(rows := np.flatnonzero(trust < 1)):
        # Its length shows that such a text still has boilerplate, so less evidence will do.
        long, lift = spans[rows], -0.7 * arrays["mean_odds"][0]
        is_cut[rows] |= _trim(*given, long, table, lift, arrays["thresholds"]) > 0
        spans[rows] = long
    return spans[is_cut], np.maximum(trust, 0.5)


def _reach(usual_length: float) -> float:
    return float(_REACH) if usual_length > _REACH else np.inf


@cache
def _languages() -> list[tuple[np.ndarray, np.ndarray]]:
    """Each one's buckets, and their shares of boilerplate's words."""
    lists = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
    languages = []
    for language in lists.values():
        shares: dict[int, float] = {}
        for kind, (size, shift) in _ZIPF.items():
            for rank, word in enumerate(dict.fromkeys(Words(Batch([language[kind]])).hashes)):
                shares[_bucket(word)] = shares.get(_bucket(word), 0) + size / (shift + rank)
        languages.append((np.array(list(shares)), np.array(list(shares.values()))))
    return languages


@kernel
def _bucket(word: np.uint32) -> np.uint64:
    return word * uint64(0x9E3779B97F4A7C15) >> uint64(64 - _BITS)


@kernel
def _count(words: np.ndarray) -> np.ndarray:
    counts = np.zeros(2**_BITS, np.int32)
    for at in range(len(words)):
        counts[_bucket(words[at])] += 1
    return counts


@kernel
def _cost_of_cut(codes: np.ndarray, before: int, at: int) -> float:
    """Between the words that start at these places. Boilerplate mostly ends a line or sentence."""
    for between in range(before, at):
        if codes[between] == ord("\n"):
            return 0.0
    sign, is_apart = codes[before], codes[at - 1] == ord(" ") or codes[before] > 127
    if is_apart and (sign == ord(".") or sign == ord("!") or sign == ord("?") or sign == ord("。")):
        return 2.0
    if is_apart and (sign == ord(",") or sign == ord(":") or ord("A") <= codes[at] <= ord("Z")):
        return 5.0
    return 14.0


@kernel
def _trim(
    codes: np.ndarray,
    words: np.ndarray,
    starts: np.ndarray,
    reach: float,
    spans: np.ndarray,
    table: np.ndarray,
    lift: float,
    thresholds: np.ndarray,
) -> np.ndarray:
    """Narrow each span in place, and return its gain.

    The gain is the log odds of what is cut off, with `lift` more for each word, less each cut's
    threshold and cost. What is left must be far less like boilerplate, word for word.
    """
    gains, sums = np.zeros(len(spans)), np.zeros(len(words) + 1)
    for row in range(len(spans)):
        start, length = spans[row, 1], spans[row, 2] - spans[row, 1]
        total = 0
        for at in range(length):
            total += table[_bucket(words[uint64(start + at)])]
            sums[at + 1] = total * _STEP + (at + 1) * lift
        opening, first, gain, kept_from, kept_to = 0.0, 0, 0.0, 0, length
        for at in range(1, length):
            before = sums[at] - thresholds[0] if at <= reach else 0.0
            after = sums[length] - sums[at] - thresholds[1] if length - at <= reach else 0.0
            needed = max(0.0, gain - opening)
            if before > opening or after > needed:
                cost = _cost_of_cut(codes, starts[start + at - 1], starts[start + at])
                if after - cost > needed:
                    gain, kept_from, kept_to = opening + after - cost, first, at
                if before - cost > opening:
                    opening, first = before - cost, at
        if opening > gain:
            gain, kept_from, kept_to = opening, first, length
        kept, size = sums[kept_to] - sums[kept_from], kept_to - kept_from
        if kept * (length - size) < 0.15 * (sums[length] - kept) * size:
            gains[row], spans[row, 1], spans[row, 2] = gain, start + kept_from, start + kept_to
    return gains
