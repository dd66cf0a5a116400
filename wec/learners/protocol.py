"""What a learner must do."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, Protocol

import numpy as np

from wec.features.protocol import Features
from wec.store.bundle import Arrays

Output = Literal["probabilities", "logits", "margins"]
Scorer = Callable[[Features], np.ndarray]


@dataclass(frozen=True)
class Sample:
    """The rows that one fit may learn from. It holds no label of any other row."""

    features: Features  # of the whole corpus, shared between fits: never change it
    rows: np.ndarray
    labels: np.ndarray  # one for each of `rows`; every value from 0 to n_classes - 1 occurs
    n_classes: int  # at least 2
    seed: int
    weights: np.ndarray | None = None  # one for each of `rows`, with a mean of 1; None if all alike

    @property
    def weights_or_ones(self) -> np.ndarray:
        return np.ones(len(self.rows)) if self.weights is None else self.weights

    def take(self, places: np.ndarray) -> Sample:
        weights = None if self.weights is None else self.weights[places]
        return replace(self, rows=self.rows[places], labels=self.labels[places], weights=weights)

    def matrix(self) -> Features:
        """A copy of the sample's own rows."""
        return self.features[self.rows]


class Learner(Protocol):
    """A fitted learner is plain arrays, so what is scored is exactly what is saved.

    Its features are a `csr_array`, unless it is one of the built-in deep learners.
    """

    @property
    def output(self) -> Output:
        """What the scores are. Margins get a temperature even where the preset calibrates none."""

    def fit(self, sample: Sample) -> Arrays:
        """Learn, on one thread, with no randomness but the sample's seed."""

    def load(self, arrays: Arrays) -> Scorer:
        """Return a function from a matrix to its scores, rows x classes."""
