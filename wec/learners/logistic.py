"""Multinomial logistic regression."""

import warnings
from dataclasses import dataclass

from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from wec.learners.linear import Linear, linear_arrays
from wec.learners.protocol import Sample
from wec.store.bundle import Arrays


@dataclass(frozen=True)
class Logistic(Linear):
    cost: float = 1.0
    max_iterations: int = 100

    def fit(self, sample: Sample) -> Arrays:
        # The limit on iterations is part of the recipe. `catch_warnings` is not thread-safe.
        warnings.filterwarnings(
            "ignore", "lbfgs failed", ConvergenceWarning, r"sklearn\.linear_model\._logistic"
        )
        model = LogisticRegression(alpha=1 / self.cost, max_iter=self.max_iterations)
        model.fit(sample.matrix(), sample.labels, sample_weight=sample.weights)
        return linear_arrays(model.coef_.T, model.intercept_)
