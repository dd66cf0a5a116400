"""Feature selection by information gain. It sees labels, so it is part of each fit."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.special import xlogy
from sklearn.utils.extmath import row_norms

from wec.learners.linear import class_sums
from wec.learners.protocol import Learner, Output, Sample, Scorer
from wec.store.bundle import Arrays, prefixed, under


def information_gain(sample: Sample) -> np.ndarray:
    """What each feature's presence tells of the class, in nats.

    scikit-learn's `mutual_info_classif` gives the same, but takes a Python call for each feature.
    """
    having = class_sums(replace(sample, weights=None), presence=True)
    sizes, rows = np.bincount(sample.labels).astype(float), len(sample.labels)
    total = having.sum(axis=1, dtype=float)
    joint = np.full(len(having), xlogy(sizes, sizes).sum())
    features, classes = having.nonzero()
    inside, size = having[features, classes].astype(float), sizes[classes]
    change = xlogy(inside, inside) + xlogy(size - inside, size - inside) - xlogy(size, size)
    joint += np.bincount(features, change, len(having))
    by_presence = xlogy(total, total) + xlogy(rows - total, rows - total)
    return (joint - by_presence - xlogy(sizes, sizes).sum()) / rows + np.log(rows)


@dataclass(frozen=True)
class Selecting:
    """A learner that reads only the `size` features of most information gain."""

    learner: Learner
    size: int
    unit_rows: bool  # whether rows have length 1, and are to keep it

    @property
    def output(self) -> Output:
        return self.learner.output

    def fit(self, sample: Sample) -> Arrays:
        best_first = np.argsort(-information_gain(sample).round(12), kind="stable")
        columns = np.sort(best_first[: self.size])
        matrix = self._narrowed(sample.matrix(), columns)
        own = self.learner.fit(replace(sample, features=matrix, rows=np.arange(len(sample.rows))))
        return {"columns": columns, **prefixed("learner", own)}

    def load(self, arrays: Arrays) -> Scorer:
        score = self.learner.load(under("learner", arrays))
        return lambda features: score(self._narrowed(features, arrays["columns"]))

    def _narrowed(self, features: csr_array, columns: np.ndarray) -> csr_array:
        matrix = features[:, columns]
        if self.unit_rows:
            matrix.data /= np.repeat(row_norms(matrix), np.diff(matrix.indptr))
        return matrix
