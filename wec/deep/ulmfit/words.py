"""Tokens like those of fastai's language model: spaCy's English words, and markers.

Saved models depend on these tokens: a change to them needs a new model format.
"""

import html
import re
from collections import Counter
from collections.abc import Iterable

MARKERS = ["xxunk", "xxpad", "xxbos", "xxeos", "xxfld", "xxrep", "xxwrep", "xxup", "xxmaj"]
UNKNOWN, PAD = 0, 1

_REPEATED_CHARACTER = re.compile(r"(\S)\1{2,}")
_REPEATED_WORD = re.compile(r"\b(\w+)(?:\s+\1\b){2,}")
_UNSPACED = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(
    rf"""
      n't\b | '(?:s|m|d|re|ve|ll)\b | can(?=not\b)  # a contraction's parts
    | (?:[a-z]\.){{2,}} | (?:mrs?|ms|dr|st|vs|inc|corp|jr)\.
    | \d+(?:[.,:]\d+)+
    | (?:(?!n't\b)[^\W{_UNSPACED}])+
    | -- | \S
    """,
    re.VERBOSE | re.IGNORECASE,
)


def tokenise(text: str) -> list[str]:
    # Python refuses to read a number of thousands of digits, even in an entity.
    text = html.unescape(re.sub(r"&#(?=\d{9})", "& #", text))
    text = text.replace("<br />", " ").replace("...", " … ").replace("’", "'")
    text = _REPEATED_CHARACTER.sub(lambda run: f" xxrep {len(run[0])} {run[1]} ", text)
    text = _REPEATED_WORD.sub(lambda run: f" xxwrep {len(run[0].split())} {run[1]} ", text)
    tokens = ["xxbos"]
    for chunk in text.split():  # case is marked once for all that stands between two spaces
        if len(chunk) > 1 and chunk[0].isupper():
            if chunk.isupper():
                tokens.append("xxup")
            elif chunk[1:] == chunk[1:].lower():
                tokens.append("xxmaj")
        tokens += _TOKEN.findall(chunk.lower())
    return tokens


def choose_vocabulary(texts: Iterable[str], known: Iterable[str], size: int) -> list[str]:
    """The markers, the words that occur twice or are `known`, and then other known words.

    Known words that no training text has still mean something in a new text.
    """
    counts = Counter(token for text in texts for token in tokenise(text))
    pretrained = dict.fromkeys(known)
    own = [word for word, count in counts.most_common() if count > 1 or word in pretrained]
    return list(dict.fromkeys([*MARKERS, *own, *pretrained]))[:size]


class Vocabulary:
    def __init__(self, vocabulary: list[str]) -> None:
        self._number_of = {word: number for number, word in enumerate(vocabulary)}
        self._number_of.pop(MARKERS[PAD])  # in a user's text it is a word like any other

    def __call__(self, text: str) -> list[int]:
        return [self._number_of.get(token, UNKNOWN) for token in tokenise(text)]
