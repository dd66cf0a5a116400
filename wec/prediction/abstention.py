"""The confidence that a prediction needs, for the predictions kept to have a given precision."""

from dataclasses import dataclass
from typing import Any

import numpy as np
lazy from scipy.special import bdtr

from wec.errors import InputError

RISK = 0.05  # the chance that the chosen threshold falls short of the precision asked for


@dataclass(frozen=True)
class Cutoff:
    """A threshold, and what it did to the held-out rows."""

    threshold: float
    coverage: float
    precision: float
    labelled: list[int]  # by predicted class
    right: list[int]


class Coverage:
    """Reads the `coverage` table of a model's held-out scores."""

    def __init__(self, scores: dict[str, Any]) -> None:
        self._table = table = scores["coverage"]
        self.labelled = np.sum(table["labelled"], axis=1)
        self.right = np.sum(table["right"], axis=1)

    def require(self, precision: float) -> Cutoff:
        if not 0 < precision < 1:
            raise InputError(
                f"The minimum precision is {precision:g}. Give a share above 0 and below 1, "
                "such as 0.98."
            )
        if cutoff := self.cutoff(precision):
            return cutoff
        best = self.best_precision()
        instead = f"Ask for at most {best:g}, or train" if best else "Train"
        raise InputError(
            f"This model cannot reach a precision of {precision:g}, going by its "
            f"{self.labelled[-1]:,} held-out rows. {instead} on more rows."
        )

    def cutoff(self, precision: float) -> Cutoff | None:
        """The lowest threshold that passes an exact binomial test.

        The tests share the risk by Wiens's fallback procedure: each has an equal part, and one that
        passes hands its part on. The bound therefore holds for the whole search.
        """
        chances = bdtr(self.labelled - self.right, self.labelled, 1 - precision)
        part = RISK / len(chances)
        chosen, risk, has_begun = None, 0.0, False
        for step, chance in enumerate(chances):
            risk += part
            # The first steps are too small to pass even without an error, and are not tested.
            has_begun = has_begun or precision ** self.labelled[step] <= risk
            if chance <= risk:
                chosen = step
            elif has_begun:
                risk = 0.0
        return None if chosen is None else self._at(chosen)

    def best_precision(self) -> float:
        """The highest precision that can be reached, in thousandths; 0 if there is none."""
        low, high = 0, 1000
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if self.cutoff(middle / 1000) else (low, middle)
        return low / 1000

    def _at(self, step: int) -> Cutoff:
        return Cutoff(
            self._table["thresholds"][step],
            float(self.labelled[step] / self.labelled[-1]),
            float(self.right[step] / self.labelled[step]),
            self._table["labelled"][step],
            self._table["right"][step],
        )
