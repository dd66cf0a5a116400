"""Scores from counts by class, so that they add up over batches and serve a whole swarm."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np

Metric = Literal["accuracy", "macro_f1", "balanced_accuracy"]

_TINY = 1e-12  # in place of a count of zero; weighted counts may lie below 1


@dataclass(frozen=True)
class Counts:
    """Each array ends in classes. Leading axes stand for several predictors of the same rows."""

    actual: np.ndarray
    predicted: np.ndarray
    correct: np.ndarray

    @classmethod
    def of(
        cls,
        labels: np.ndarray,
        predicted: np.ndarray,
        classes: int,
        weights: np.ndarray | None = None,
    ) -> Counts:
        shape = (*predicted.shape[:-1], classes)
        size = int(np.prod(shape))
        cells = predicted + np.arange(0, size, classes).reshape(*shape[:-1], 1)
        right = predicted == labels
        each = None if weights is None else np.broadcast_to(weights, predicted.shape)
        return cls(
            np.bincount(labels, weights, classes),
            np.bincount(cells.ravel(), None if each is None else each.ravel(), size).reshape(shape),
            np.bincount(cells[right], None if each is None else each[right], size).reshape(shape),
        )

    def __add__(self, other: Counts) -> Counts:
        return Counts(
            self.actual + other.actual,
            self.predicted + other.predicted,
            self.correct + other.correct,
        )

    def __getitem__(self, predictor: int) -> Counts:
        return Counts(self.actual, self.predicted[predictor], self.correct[predictor])

    def widened(self, classes: int) -> Counts:
        """With zeros for the classes that came later."""
        more = (0, classes - len(self.actual))
        return Counts(*(np.pad(each, {-1: more}) for each in vars(self).values()))

    @property
    def precision(self) -> np.ndarray:
        return self.correct / np.maximum(self.predicted, _TINY)

    @property
    def recall(self) -> np.ndarray:
        return self.correct / np.maximum(self.actual, _TINY)

    @property
    def f1(self) -> np.ndarray:
        return 2 * self.correct / np.maximum(self.actual + self.predicted, _TINY)

    def score(self, metric: Metric) -> np.ndarray:
        """Averages run over the same classes as scikit-learn's."""
        if metric == "accuracy":
            return self.correct.sum(axis=-1) / self.actual.sum()
        if metric == "balanced_accuracy":
            return self.recall.sum(axis=-1) / np.count_nonzero(self.actual)
        return self.f1.sum(axis=-1) / np.count_nonzero(self.actual + self.predicted, axis=-1)

    def scores(self) -> dict[str, Any]:
        return {metric: float(self.score(metric)) for metric in get_args(Metric)}
