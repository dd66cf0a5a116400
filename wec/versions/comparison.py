"""Two models on the same rows: how much better is the new one, and how sure is that?"""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from wec.target.metrics import Counts, Metric

_ROUNDS, _SHUFFLES_A_ROUND = 20, 50
_SURE, _VERY_SURE = 1.645, 2.326  # standard errors, for 95% and 99% on one side


@dataclass(frozen=True)
class Comparison:
    rows: int = 0
    new: float = 0.0
    current: float = 0.0
    error: float = 1.0  # the standard error of the difference

    @property
    def least_gain(self) -> float:
        """The new score less the current one is at least this, with 95% confidence."""
        return self.new - self.current - _SURE * self.error

    @property
    def is_clearly_worse(self) -> bool:
        return self.current - self.new > _VERY_SURE * self.error


def compare(
    labels: Collection[str], new: Collection[str], current: Collection[str], metric: Metric
) -> Comparison:
    """The error comes from swapping the two models' answers at random, which suits any metric."""
    if not len(labels):
        return Comparison()
    folded = [name.casefold() for names in (labels, new, current) for name in names]
    number_of = {name: number for number, name in enumerate(dict.fromkeys(folded))}
    truth, ours, theirs = np.array([number_of[name] for name in folded]).reshape(3, -1)
    differ = ours != theirs
    agreed = Counts.of(truth[~differ], ours[~differ], len(number_of))
    truth, ours, theirs = truth[differ], ours[differ], theirs[differ]

    def score(predicted: np.ndarray) -> np.ndarray:
        return (agreed + Counts.of(truth, predicted, len(number_of))).score(metric)

    random, gains = np.random.default_rng(0), []
    for _ in range(_ROUNDS):
        swap: np.ndarray = random.random((_SHUFFLES_A_ROUND, len(truth))) < 0.5
        gains.append(score(np.where(swap, theirs, ours)) - score(np.where(swap, ours, theirs)))
    # One more row won and one more lost, so that agreement on a few rows is no proof.
    error = math.sqrt(np.var(gains) + 2 / len(labels) ** 2)
    return Comparison(len(labels), float(score(ours)), float(score(theirs)), error)
