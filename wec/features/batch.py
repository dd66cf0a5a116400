"""Texts in batches, so that working memory does not grow with their number."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

BATCH_CHARACTERS = 2**17
BATCH_ROWS = 1024


class Batch(list[str]):
    """Texts that several representations read, and that are decoded once for all."""

    @cached_property
    def code_points(self) -> tuple[np.ndarray, np.ndarray]:
        """The normalised texts end to end, and where each one ends."""
        texts = [normalise(text) for text in self]
        codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
        return codes, np.fromiter(map(len, texts), np.int64, len(texts)).cumsum()


def normalise(text: str) -> str:
    """One form for composed and decomposed accents, ligatures and full-width letters."""
    return unicodedata.normalize("NFKC", text)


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
