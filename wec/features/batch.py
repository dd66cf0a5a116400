"""Texts in batches, so that working memory does not grow with their number."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

BATCH_CHARACTERS = 2**17
BATCH_ROWS = 1024

CodePoints = tuple[np.ndarray, np.ndarray]  # texts end to end, and where each one ends

_STRAIGHT = {
    **dict.fromkeys("\u2010\u2012\u2013\u2014\u2015", "-"),
    **dict.fromkeys("\u2018\u2019\u201a\u201b", "'"),
    **dict.fromkeys("\u201c\u201d\u201e\u201f", '"'),
}
_CURLY = re.compile(f"[{''.join(_STRAIGHT)}]")


class Batch(list[str]):
    """Texts that several representations read, and that are decoded once for all."""

    @cached_property
    def code_points(self) -> CodePoints:
        return _code_points([plain(text) for text in self])

    @cached_property
    def curly_code_points(self) -> CodePoints:
        """What models of formats 1 and 2 read."""
        return _code_points([normalise(text) for text in self])


def _code_points(texts: list[str]) -> CodePoints:
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    return codes, np.fromiter(map(len, texts), np.int64, len(texts)).cumsum()


def normalise(text: str) -> str:
    """One form for composed and decomposed accents, ligatures and full-width letters."""
    return unicodedata.normalize("NFKC", text)


def plain(text: str) -> str:
    """Normalised, and with a keyboard's dashes and quotation marks for a word processor's."""
    if text.isascii():
        return text
    return _CURLY.sub(lambda mark: _STRAIGHT[mark[0]], normalise(text))


def batches(texts: Sequence[str]) -> Iterator[Batch]:
    if isinstance(texts, Batch):
        yield texts
        return
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text)
        if size >= BATCH_CHARACTERS or end - start == BATCH_ROWS or end == len(texts):
            yield Batch(texts[start:end])
            start, size = end, 0
