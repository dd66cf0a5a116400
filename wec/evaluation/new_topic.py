"""The words that unfamiliar texts share and familiar ones lack, which name a new topic."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

# A word of four letters or more, or two ideographs, as those are written without spaces.
_WORD = re.compile(r"[\u4e00-\u9fff]{2}|[^\W\d_\u4e00-\u9fff]{4,}")
_SAMPLE = 500  # texts of each kind in a shard
_CHARACTERS = 1000  # of each text
_MOST_WORDS = 300  # in a shard
_LEAST_SHARE = 0.1  # of the unfamiliar texts, that have a topic's word
_LEAST_TEXTS = 5
_LEAST_RATIO = 4  # of that share to the word's share of the familiar texts


@dataclass(frozen=True)
class WordTally:
    """How many texts have each word. The tallies of shards add up."""

    unfamiliar: dict[str, int] = field(default_factory=dict)
    familiar: dict[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, texts: Sequence[str], is_unfamiliar: np.ndarray) -> WordTally:
        unfamiliar = dict(_count(list(compress(texts, is_unfamiliar))).most_common(_MOST_WORDS))
        familiar = _count(list(compress(texts, ~is_unfamiliar)))
        return cls(unfamiliar, {word: familiar[word] for word in unfamiliar})

    def __add__(self, other: WordTally) -> WordTally:
        return WordTally(
            Counter(self.unfamiliar) + Counter(other.unfamiliar),
            Counter(self.familiar) + Counter(other.familiar),
        )

    def topic(self, unfamiliar: int, familiar: int) -> list[str]:
        """Up to five words, given the numbers of texts."""
        return [
            word
            for word, texts in Counter(self.unfamiliar).most_common()
            if texts >= max(_LEAST_TEXTS, _LEAST_SHARE * unfamiliar)
            and texts * familiar >= _LEAST_RATIO * self.familiar.get(word, 0) * unfamiliar
        ][:5]


def _count(texts: list[str]) -> Counter[str]:
    """Estimated from every so many texts."""
    step, counts = len(texts) // _SAMPLE + 1, Counter[str]()
    for text in texts[::step]:
        counts.update(dict.fromkeys(_WORD.findall(text[:_CHARACTERS].lower()), step))
    return counts
