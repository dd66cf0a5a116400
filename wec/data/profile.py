"""What a column's name and values suggest about its role."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from statistics import fmean

from wec.data.values import caseless, is_figures

TEXT_NAMES = frozenset(
    {"text", "texts", "body", "comment", "comments", "complaint", "content", "description"}
    | {"document", "feedback", "headline", "message", "query", "question", "review", "sentence"}
    | {"sms", "subject", "summary", "title", "tweet", "utterance", "texte", "texto"}
)
LABEL_NAMES = frozenset(
    {"label", "labels", "category", "class", "intent", "sentiment", "tag", "target", "topic"}
    | {"catégorie", "categoría", "categoria", "kategorie"}
)
USUAL_NAMES = TEXT_NAMES | LABEL_NAMES | {"id"}

# Chinese, Japanese and Thai have no spaces, so two of their characters count as a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\s{_UNSPACED}]*[^\W\d_{_UNSPACED}][^\s{_UNSPACED}]*")


def count_words(text: str) -> int:
    return len(_WORD.findall(text[:100]))


class Profile:
    """A sample of one column, without its empty cells."""

    def __init__(self, cells: Iterable[object]) -> None:
        self.counts = Counter(filter(None, map(caseless, cells)))
        self.size = self.counts.total()

    def __contains__(self, cell: object) -> bool:
        return caseless(cell) in self.counts

    @cached_property
    def words(self) -> float:
        return fmean(map(count_words, self.counts)) if self.counts else 0.0

    @cached_property
    def is_figures(self) -> bool:
        return bool(self.counts) and all(map(is_figures, self.counts))

    @property
    def repeats(self) -> bool:
        """Whether most cells share their value with another, as labels do."""
        alone = sum(count == 1 for count in self.counts.values())
        return 2 * alone < self.size

    @property
    def is_prose(self) -> bool:
        return self.words >= (6 if self.repeats else 2.5)

    @property
    def is_categorical(self) -> bool:
        return self.repeats and not self.is_prose
