"""Cuts texts of any script into units, words or characters, each an integer.

Saved models depend on these integers: a change to them needs a new model format.
"""

import sys
import unicodedata

import numpy as np
from numba import uint64

from wec.features.batch import CodePoints
from wec.kernel import kernel

EDGE = 32  # the unit that opens and closes a text, and that stands for a space

_UNSEEN, _SPACE, _IN_WORD, _ALONE, _INVISIBLE = range(5)
# Scripts without spaces between words. Each of their characters counts as a word.
_UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
# For each code point, 8 * its lower case + its kind. Filled as characters are met, because
# going through all of Unicode would slow every start.
_TABLE = np.zeros(sys.maxunicode + 1, np.uint32)


def cut(
    texts: CodePoints, *, characters: bool, keep_case: bool, stem: int, limit: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return all texts' units, and the offset of each text among them.

    A word keeps its first `stem` characters, and a text its first `limit` units.
    """
    codes, ends = texts
    return _cut(codes, ends, _table_for(codes), characters, keep_case, stem, limit)


def locate_words(texts: CodePoints) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return all texts' words and signs, where each starts, and each text's offset among them."""
    codes, ends = texts
    return _locate(codes, ends, _table_for(codes))


def _table_for(codes: np.ndarray) -> np.ndarray:
    if _any_unseen(codes, _TABLE):
        for code in np.unique(codes[_TABLE[codes] == _UNSEEN]):
            _TABLE[code] = 8 * ord(_lower(chr(code))) + _kind(chr(code))
    return _TABLE


def _lower(character: str) -> str:
    folded = character.casefold()
    return folded if len(folded) == 1 else character.lower()[0]


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if character.isspace() or category == "Cc":
        return _SPACE
    if category == "Cf" or "\ufe00" <= character <= "\ufe0f":  # joiners, emoji styles
        return _INVISIBLE
    if category[0] in "LMN" and not unicodedata.name(character, "").startswith(_UNSPACED):
        return _IN_WORD
    return _ALONE


@kernel
def _any_unseen(codes: np.ndarray, table: np.ndarray) -> bool:
    unseen = False
    for at in range(len(codes)):
        unseen |= table[codes[at]] == _UNSEEN
    return unseen


@kernel
def _cut(
    codes: np.ndarray,
    ends: np.ndarray,
    table: np.ndarray,
    characters: bool,
    keep_case: bool,
    stem: int,
    limit: int,
) -> tuple[np.ndarray, np.ndarray]:
    units = np.empty(len(codes) + 2 * len(ends), np.uint32)
    offsets = np.zeros(len(ends) + 1, np.int64)
    start = 0
    for text in range(len(ends)):
        last = offsets[text]
        units[last] = unit = np.int64(EDGE)
        previous = np.int64(_SPACE)
        letters = 0
        for at in range(uint64(start), uint64(ends[text])):
            entry = np.int64(table[codes[at]])
            kind = entry & 7
            code = np.int64(codes[at]) if keep_case else entry >> 3
            if kind == _INVISIBLE:
                continue
            if kind == _IN_WORD and previous == _IN_WORD and not characters:
                letters += 1
                if letters <= stem:
                    unit = unit * 0x5BD1E995 & 0xFFFFFFFF
                    unit ^= (unit >> 15) ^ code
            elif last - offsets[text] >= limit:
                break
            elif kind != _SPACE or (characters and previous != _SPACE):
                unit = np.int64(EDGE) if kind == _SPACE else code
                last += 1
                letters = 1
            units[uint64(last)] = unit
            previous = kind
        if unit != EDGE:
            last += 1
            units[last] = EDGE
        offsets[text + 1] = last + 1
        start = ends[text]
    return units[: offsets[-1]], offsets


@kernel
def _locate(
    codes: np.ndarray, ends: np.ndarray, table: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Without a branch on a character's kind, which the processor could not foresee."""
    words, starts = np.empty(len(codes) + 1, np.uint32), np.empty(len(codes) + 1, np.uint32)
    offsets = np.zeros(len(ends) + 1, np.int64)
    count = start = word = uint64(0)
    for text in range(len(ends)):
        in_word = False
        for at in range(start, uint64(ends[text])):
            entry = uint64(table[codes[at]])
            kind = entry & uint64(7)
            if kind == _INVISIBLE:
                continue
            goes_on, is_space = in_word & (kind == _IN_WORD), kind == _SPACE
            word = word * uint64(0x5BD1E995) * uint64(goes_on) + (entry >> uint64(3))
            starts[count] = at
            words[count - uint64(goes_on)] = word
            count += uint64(not (goes_on | is_space))
            in_word = kind == _IN_WORD
        offsets[text + 1], start = count, uint64(ends[text])
    return words[:count], starts[:count], offsets
