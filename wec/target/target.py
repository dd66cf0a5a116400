"""The target: what a model learns to predict, which is one label for each row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wec.errors import InputError

Label = str | int | float | bool


@dataclass(frozen=True, eq=False)
class Target:
    classes: list[Label]
    labels: np.ndarray  # for each row, the number of its class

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
        return Target([self.classes[number] for number in present.tolist()], labels)

    def check_trainable(self) -> None:
        if len(self.classes) < 2:
            found = "There are no rows"
            if self.classes:
                found = f"Every row has the label {self.classes[0]!r}"
            raise InputError(f"{found}. Training needs at least two classes.")
