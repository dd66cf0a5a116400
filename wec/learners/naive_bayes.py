"""Multinomial naive Bayes."""

from dataclasses import dataclass

import numpy as np

from wec.bundle import Arrays
from wec.learners.linear import Linear, class_sums, linear_arrays
from wec.learners.protocol import Sample


@dataclass(frozen=True)
class NaiveBayes(Linear):
    smoothing: float = 1.0
    class_prior: bool = True

    def fit(self, sample: Sample) -> Arrays:
        weights = class_sums(sample)
        seen = (weights @ np.ones(sample.n_classes, np.float32) > 0).astype(np.float32)
        weights += self.smoothing
        weights /= np.maximum(seen @ weights, self.smoothing)
        np.log(weights, out=weights)
        # A feature that only held-out rows have is no evidence, like one that no row has.
        weights *= seen[:, None]
        prior = np.log(np.bincount(sample.labels) / len(sample.labels))
        return linear_arrays(weights, prior * self.class_prior)
