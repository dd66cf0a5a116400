"""The target: what a model learns to predict, which is one label for each row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from wec.errors import InputError

Label = str | int | float | bool

_LEAST_WEIGHT = 1e-6  # of the mean; float32 sums would lose a smaller one


@dataclass(frozen=True, eq=False)
class Target:
    classes: list[Label]
    labels: np.ndarray  # for each row, the number of its class
    weights: np.ndarray | None = None  # for each row, with a mean of 1; None if all count alike

    @classmethod
    def of(cls, values: Sequence[Label]) -> Target:
        """Classes go by name, so that 10 in Python and "10" in a file train the same model."""
        classes = sorted(set(values), key=str)
        number_of = {label: number for number, label in enumerate(classes)}
        return cls(classes, np.array([number_of[value] for value in values], np.int64))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Target) and self.names == other.names

    @property
    def class_names(self) -> list[str]:
        return [str(label) for label in self.classes]

    @property
    def names(self) -> list[str]:
        """For each row, the name of its class."""
        names = self.class_names
        return [names[number] for number in self.labels.tolist()]

    @property
    def strata(self) -> np.ndarray:
        """For each row, the group that every fold should have an equal share of."""
        return self.labels

    def take(self, rows: Sequence[int]) -> Target:
        """Only the classes that these rows have are kept."""
        present, labels = np.unique(self.labels[rows], return_inverse=True)
        weights = None if self.weights is None else self.weights[rows]
        return Target([self.classes[number] for number in present.tolist()], labels, weights)

    def weighted(
        self, by_row: Sequence[float] | None, by_class: Sequence[float] | Literal["balanced"]
    ) -> Target:
        """Only the ratios of the weights matter. Balanced classes have equal totals."""
        weights = np.ones(len(self.labels)) if by_row is None else np.divide(by_row, max(by_row))
        if isinstance(by_class, str):
            weights /= np.bincount(self.labels, weights)[self.labels]
        else:
            weights *= np.divide(by_class, max(by_class))[self.labels]
        if weights.min() == weights.max():
            return self
        return replace(self, weights=np.maximum(weights / weights.mean(), _LEAST_WEIGHT))

    def check_trainable(self) -> None:
        if len(self.classes) < 2:
            found = "There are no rows"
            if self.classes:
                found = f"Every row has the label {self.classes[0]!r}"
            raise InputError(f"{found}. Training needs at least two classes.")
