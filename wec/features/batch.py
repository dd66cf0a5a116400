"""Texts in batches, so that working memory does not grow with their number."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from wec.data.normalising import normalise, plain

BATCH_CHARACTERS = 2**17
BATCH_ROWS = 1024

CodePoints = tuple[np.ndarray, np.ndarray]  # texts end to end, and where each one ends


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
