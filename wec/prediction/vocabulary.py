"""Finds the texts that give a model nothing to go on."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from wec.features.hashing import BUCKET_BITS
from wec.features.ngrams import NGrams
from wec.features.registry import REPRESENTATIONS
from wec.model.model import Model
from wec.store.bundle import Arrays

EMPTY = "empty text"
UNKNOWN = "no known words"

_CHANCE = 0.002  # matches that hashing alone would give more often than this are no evidence
_OPENING = 60  # characters that settle most texts, at little cost
# Digits that are not part of a word. Beside an ideograph, they stand alone.
# Starting with the digit, not with the look back, lets the search skip ahead.
_NUMBER = re.compile(r"\d(?<![\dA-Za-z\u00c0-\u0dff]\d)\d*(?![\dA-Za-z\u00c0-\u0dff])")

Knows = Callable[[Sequence[str]], np.ndarray]

# Kept beside a model, not in it or its estimator, which have to stay picklable.
_JUDGES: WeakKeyDictionary[Model, list[Knows]] = WeakKeyDictionary()


class Vocabulary:
    def __init__(self, model: Model) -> None:
        if model not in _JUDGES:
            _JUDGES[model] = _judges(model)
        self._judges = _JUDGES[model]

    def notes(self, texts: Sequence[str]) -> list[str | None]:
        """For each text EMPTY, UNKNOWN or None."""
        known = self._knows([_opening(text) for text in texts])
        again = [row for row in np.flatnonzero(~known).tolist() if len(texts[row]) > _OPENING]
        known[again] = self._knows([texts[row] for row in again])
        return [
            EMPTY if not text[:1].isalnum() and _is_blank(text) else None if is_known else UNKNOWN
            for text, is_known in zip(texts, known.tolist(), strict=True)
        ]

    def _knows(self, texts: list[str]) -> np.ndarray:
        if not (texts and self._judges):
            return np.ones(len(texts), bool)
        words = [_words_of(text) for text in texts]
        return np.any([knows(words) for knows in self._judges], axis=0)


def _judges(model: Model) -> list[Knows]:
    """Words decide where the model has any, as some letters of a text are nearly always known."""
    fitted = model.representations
    parts = {name: REPRESENTATIONS.get(name) for name in fitted}
    judges = [_listed(parts[name].load(fitted[name])) for name in ("tf", "tfidf") if name in parts]
    hashed = [(part, fitted[name]) for name, part in parts.items() if isinstance(part, NGrams)]
    by_words = [(part, arrays) for part, arrays in hashed if not part.characters]
    if by_words:
        fullest = min(by_words, key=lambda p: (p[0].min_texts, -p[0].limit, p[0].longest))
        return [_hashed(*fullest), *judges[:1]]
    if hashed and not judges:
        return [_hashed(*max(hashed, key=lambda pair: pair[0].shortest))]
    return judges[:1]


def _listed(transform: Callable) -> Knows:
    return lambda texts: np.diff(transform(texts).indptr) > 0


def _hashed(ngrams: NGrams, arrays: Arrays) -> Knows:
    """A new word may share a known one's hash, so a text's matches have to beat chance."""
    look_up = ngrams.ranks(arrays)
    buckets = 2**BUCKET_BITS
    filled = max(len(arrays["buckets"]), 1) / buckets

    def knows(texts: Sequence[str]) -> np.ndarray:
        ranks, words = look_up(texts)
        text_of = np.repeat(np.arange(len(texts)), words)[ranks > 0]
        matches = np.bincount(text_of, minlength=len(texts))
        commonest = np.full(len(texts), buckets)
        np.minimum.at(commonest, text_of, ranks[ranks > 0].astype(int))
        # Chance gives k matches at most (words * filled) ** k / k! of the time.
        log_factorials = np.log(np.arange(matches.max() + 1).clip(1)).cumsum()
        log_chance = matches * np.log(words.clip(1) * filled) - log_factorials[matches]
        is_common = words * commonest < _CHANCE * buckets
        return (matches > 0) & ((matches == words) | is_common | (log_chance < np.log(_CHANCE)))

    return knows


def _opening(text: str) -> str:
    return text if len(text) <= _OPENING else text[:_OPENING].rpartition(" ")[0]


def _is_blank(text: str) -> bool:
    return all(c.isspace() or unicodedata.category(c) in ("Cc", "Cf") for c in text)


def _words_of(text: str) -> str:
    """Punctuation is the same in every language, and so are numbers beside words."""
    if text.isascii():  # bytes are translated several times faster
        bare = text.encode().translate(_ASCII_WITHOUT_PUNCTUATION).decode()
    else:
        bare = text.translate(_WITHOUT_PUNCTUATION)
    return _NUMBER.sub("", bare).strip() or bare


class _WithoutPunctuation(dict[int, int]):
    def __missing__(self, code: int) -> int:
        is_mark = unicodedata.category(chr(code)).startswith(("P", "Sm", "Sc", "Sk"))
        return self.setdefault(code, ord(" ") if is_mark else code)


_WITHOUT_PUNCTUATION = _WithoutPunctuation()
_ASCII_WITHOUT_PUNCTUATION = bytes(_WITHOUT_PUNCTUATION[code] for code in range(256))
