"""The example rows that a report quotes on request."""

import heapq
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wec.model.model import Model
from wec.prediction.confidence import rounded

_QUOTED_CHARACTERS = 600


class Mistake(NamedTuple):
    confidence: float
    label: str
    prediction: str
    text: str


def surest_mistakes(
    model: Model, batches: Iterable[tuple[Sequence[str], Sequence[str]]], count: int
) -> list[Mistake]:
    names = model.class_names
    mistakes = (
        Mistake(float(rounded(own.max())), label, names[own.argmax()], _shortened(text))
        for texts, labels in batches
        for text, label, own in zip(texts, labels, model.probabilities(texts), strict=True)
        if names[own.argmax()] != label
    )
    return heapq.nlargest(count, mistakes)


def _shortened(text: str) -> str:
    return text if len(text) <= _QUOTED_CHARACTERS else text[:_QUOTED_CHARACTERS] + "…"
