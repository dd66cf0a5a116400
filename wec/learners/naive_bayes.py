"""Multinomial naive Bayes."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from wec.learners.linear import MANY_CLASSES, Linear, class_sums, linear_arrays
from wec.learners.protocol import Sample, Scorer
from wec.store.bundle import Arrays


@dataclass(frozen=True)
class NaiveBayes(Linear):
    smoothing: float = 1.0
    class_prior: bool = True

    def fit(self, sample: Sample) -> Arrays:
        sizes = np.bincount(sample.labels, sample.weights)
        prior = np.log(sizes / sizes.sum()) * self.class_prior
        if sample.n_classes >= MANY_CLASSES:
            return self._sparse_arrays(sample, prior)
        weights = class_sums(sample)
        seen = (weights @ np.ones(sample.n_classes, np.float32) > 0).astype(np.float32)
        weights += self.smoothing
        weights /= np.maximum(seen @ weights, self.smoothing)
        np.log(weights, out=weights)
        # A feature that only held-out rows have is no evidence, like one that no row has.
        weights *= seen[:, None]
        return linear_arrays(weights, prior)

    def load(self, arrays: Arrays) -> Scorer:
        score = super().load(arrays)
        if "absent" not in arrays:
            return score
        seen = (np.diff(arrays["weights/indptr"]) > 0).astype(np.float32)
        return lambda features: score(features) + np.outer(features @ seen, arrays["absent"])

    def _sparse_arrays(self, sample: Sample, prior: np.ndarray) -> Arrays:
        """The same model: each class's weight of a feature that it lacks, and the differences."""
        places = sample.labels.astype(np.int32), sample.rows.astype(np.int32)
        shape = sample.n_classes, sample.features.shape[0]
        by_class = csr_array((sample.weights_or_ones.astype(np.float32), places), shape)
        sums = (by_class @ sample.features).T.tocsr()
        seen = max(1, int(np.count_nonzero(np.diff(sums.indptr))))
        totals = np.bincount(sums.indices, sums.data, len(prior)) + seen * self.smoothing
        sums.data = np.log1p(sums.data / np.float32(self.smoothing))
        absent = np.log(self.smoothing / totals).astype(np.float32)
        return linear_arrays(sums, prior) | {"absent": absent}
