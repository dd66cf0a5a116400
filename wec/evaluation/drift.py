"""Whether predictions on new texts look like those on the training texts."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wec.data.values import listed, quoted

FALSE_ALARMS = 0.001  # a run, over all classes
MOVED = 0.05  # of the rows, or of the confidence; a class that doubles or halves counts too


@dataclass(frozen=True)
class Tally:
    """Sums, so that shards add up."""

    predicted: list[int]  # by class
    confidence: float
    squared_confidence: float
    unfamiliar: int = 0  # rows

    @classmethod
    def of(cls, predicted: ArrayLike, confidence: ArrayLike, classes: int) -> Tally:
        counts = np.bincount(np.asarray(predicted, int), minlength=classes)
        confidence = np.asarray(confidence, float)
        return cls(counts.tolist(), float(confidence.sum()), float((confidence**2).sum()))

    def __add__(self, other: Tally) -> Tally:
        return Tally(
            np.add(self.predicted, other.predicted).tolist(),
            self.confidence + other.confidence,
            self.squared_confidence + other.squared_confidence,
            self.unfamiliar + other.unfamiliar,
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def rows(self) -> int:
        return sum(self.predicted)

    @property
    def shares(self) -> list[float]:
        return [count / self.rows for count in self.predicted]

    @property
    def mean_confidence(self) -> float:
        return self.confidence / self.rows

    @property
    def unfamiliar_share(self) -> float:
        return self.unfamiliar / self.rows


def drift(
    training: Tally, now: Tally, classes: Sequence[str], topic: Sequence[str] = ()
) -> list[str]:
    """A line for each thing that has moved both far and significantly.

    `topic` has the words that many of the unfamiliar texts share.
    """
    limit = NormalDist().inv_cdf(1 - FALSE_ALARMS / (2 * (len(classes) + 2)))
    spread = math.sqrt(1 / training.rows + 1 / now.rows)
    both = training + now
    found = []
    for name, was, share, pooled in zip(
        classes, training.shares, now.shares, both.shares, strict=True
    ):
        is_far = abs(share - was) >= MOVED or not was / 2 < share < was * 2
        if is_far and abs(share - was) > limit * math.sqrt(pooled * (1 - pooled)) * spread:
            found.append(f"The share of {quoted(name)} has moved from {was:.1%} to {share:.1%}.")
    was, mean = training.mean_confidence, now.mean_confidence
    deviation = math.sqrt(max(both.squared_confidence / both.rows - both.mean_confidence**2, 0))
    if abs(mean - was) >= max(MOVED, limit * deviation * spread):
        found.append(f"The mean confidence has moved from {was:.1%} to {mean:.1%}.")
    was, share, pooled = (each.unfamiliar_share for each in (training, now, both))
    is_far = share - was >= MOVED or share > was * 2
    if is_far and share - was > limit * math.sqrt(pooled * (1 - pooled)) * spread:
        cause = "Few of them share a word, so no one new topic stands out."
        if topic:
            cause = f"A new topic may have appeared, with the words {listed(topic)}."
        found.append(
            f"The share of unfamiliar texts has risen from {was:.1%} to {share:.1%}. {cause}"
        )
    return found
