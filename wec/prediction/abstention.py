"""The confidence that a prediction needs, for the predictions kept to have a given precision."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy from scipy.special import bdtr

from wec.data.values import counted, quoted
from wec.errors import InputError

RISK = 0.05  # the chance that the chosen threshold falls short of what was asked for
NEVER = 1.0  # a threshold that no confidence reaches


@dataclass(frozen=True)
class Cutoff:
    """The thresholds, and what they did to the held-out rows. Each list goes by class."""

    threshold: float  # the lowest
    coverage: float
    precision: float
    labelled: list[int]
    right: list[int]
    thresholds: list[float]
    sizes: list[int]  # the rows that have the class as their label


class Coverage:
    """Reads the `coverage` table of a model's held-out scores. Its steps are falling thresholds."""

    def __init__(self, scores: dict[str, Any]) -> None:
        table = scores["coverage"]
        self._thresholds = np.array([NEVER, *table["thresholds"]])
        # Steps x classes. The first step is added here, and labels nothing.
        self._labelled, self._right = (
            np.pad(table[name], {0: (1, 0)}) for name in ("labelled", "right")
        )
        self._last = np.full(self._labelled.shape[1], len(table["thresholds"]))  # by class
        self._sizes = np.array([own["rows"] for own in scores["classes"].values()])

    @property
    def labelled(self) -> np.ndarray:
        return self._within_limits(self._labelled)[1:].sum(axis=1)

    @property
    def right(self) -> np.ndarray:
        return self._within_limits(self._right)[1:].sum(axis=1)

    def require(self, precision: float) -> Cutoff:
        if cutoff := self.cutoff(precision):
            return cutoff
        rows = f"its {self._sizes.sum():,} held-out rows"
        raise _out_of_reach(f"{precision:g}", rows, self.best_precision())

    def cutoff(self, precision: float) -> Cutoff | None:
        """The lowest threshold at which all labelled rows together have this precision."""
        step = _last_passing(self.labelled, self.right, precision)
        return None if step is None else self._at(step + 1)

    def widest(self) -> Cutoff:
        return self._at(len(self._thresholds) - 1)

    def best_precision(self) -> float:
        return _best_precision(self.labelled, self.right)

    def limit_classes(self, precisions: Mapping[int, float], names: Sequence[str]) -> None:
        """From now on, these classes are given only where they have their own precision."""
        for number, precision in precisions.items():
            if not self._limit(number, precision):
                _, labelled, right = self._of_class(number)
                rows = f"the {counted(self._labelled[-1, number], 'held-out row')} given that class"
                what = f"{precision:g} for {quoted(names[number])}"
                raise _out_of_reach(what, rows, _best_precision(labelled, right))

    def limit_where_possible(self, classes: Sequence[int], precision: float) -> None:
        """The same, but a class that cannot reach the precision is never given."""
        for number in classes:
            self._limit(number, precision)
        if not self._last.any():
            best = max(_best_precision(*self._of_class(number)[1:]) for number in classes)
            rows = f"its {self._sizes.sum():,} held-out rows"
            raise _out_of_reach(f"{precision:g} for any class", rows, best)

    def _limit(self, number: int, precision: float) -> bool:
        steps, labelled, right = self._of_class(number)
        passing = _last_passing(labelled, right, precision)
        self._last[number] = 0 if passing is None else steps[passing]
        return passing is not None

    def _of_class(self, number: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Only the steps that add rows of this class, as each test uses up some of the risk."""
        steps = np.flatnonzero(np.diff(self._labelled[:, number])) + 1
        return steps, self._labelled[steps, number], self._right[steps, number]

    def _within_limits(self, table: np.ndarray) -> np.ndarray:
        steps = np.minimum(np.arange(len(table))[:, None], self._last)
        return np.take_along_axis(table, steps, axis=0)

    def _at(self, step: int) -> Cutoff:
        steps = np.minimum(step, self._last)
        labelled, right = (
            table[steps, np.arange(len(steps))] for table in (self._labelled, self._right)
        )
        return Cutoff(
            float(self._thresholds[steps].min()),
            float(labelled.sum() / self._sizes.sum()),
            float(right.sum() / max(labelled.sum(), 1)),
            labelled.tolist(),
            right.tolist(),
            self._thresholds[steps].tolist(),
            self._sizes.tolist(),
        )


def coverage_table(
    confidence: np.ndarray, labels: np.ndarray, predicted: np.ndarray, classes: int
) -> dict[str, Any]:
    """For each falling threshold and predicted class, the rows that reach it and the right ones.

    The thresholds are zero and quantiles of the confidence, so no label has a say in them.
    """
    steps = np.clip(4000 // classes, 20, 100)
    ordered = np.sort(confidence)
    quantiles = ordered[np.arange(steps) * len(ordered) // steps] if len(ordered) else ordered
    rising = np.unique([0, *quantiles[quantiles > quantiles[:1]]])
    cells = (len(rising) - np.searchsorted(rising, confidence, "right")) * classes + predicted

    def table(cells: np.ndarray) -> list[list[int]]:
        counts = np.bincount(cells, minlength=len(rising) * classes)
        return counts.reshape(-1, classes).cumsum(axis=0).tolist()

    return {
        "thresholds": rising[::-1].tolist(),
        "labelled": table(cells),
        "right": table(cells[predicted == labels]),
    }


def _last_passing(labelled: np.ndarray, right: np.ndarray, precision: float) -> int | None:
    """The last step that passes an exact binomial test.

    The tests share the risk by Wiens's fallback procedure: each has an equal part, and one that
    passes hands its part on. The bound therefore holds for the whole search.
    """
    chances = bdtr(labelled - right, labelled, 1 - precision)
    chosen, risk, has_begun = None, 0.0, False
    for step, chance in enumerate(chances):
        risk += RISK / len(chances)
        # The first steps are too small to pass even without an error, and are not tested.
        has_begun = has_begun or precision ** labelled[step] <= risk
        if chance <= risk:
            chosen = step
        elif has_begun:
            risk = 0.0
    return chosen


def _best_precision(labelled: np.ndarray, right: np.ndarray) -> float:
    """The highest precision that can be reached, in thousandths; 0 if there is none."""
    low, high = 0, 1000
    while high - low > 1:
        middle = (low + high) // 2
        fails = _last_passing(labelled, right, middle / 1000) is None
        low, high = (low, middle) if fails else (middle, high)
    return low / 1000


def _out_of_reach(what: str, evidence: str, best: float) -> InputError:
    instead = f"Ask for at most {best:g}, or train" if best else "Train"
    return InputError(
        f"This model cannot reach a precision of {what}, going by {evidence}. "
        f"{instead} on more rows."
    )
