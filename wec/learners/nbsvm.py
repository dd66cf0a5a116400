"""NB-SVM (Wang and Manning, 2012): an SVM on features scaled by naive Bayes log-count ratios."""

from dataclasses import dataclass, replace

import numpy as np
from numba import uint32

from wec.kernel import kernel
from wec.learners.linear import class_sums
from wec.learners.protocol import Sample
from wec.learners.svm import SVM
from wec.store.bundle import Arrays


@dataclass(frozen=True)
class NBSVM(SVM):
    smoothing: float = 1.0

    def fit(self, sample: Sample) -> Arrays:
        as_one = replace(sample, labels=np.zeros_like(sample.labels), n_classes=1)
        totals = class_sums(as_one, presence=True)[:, 0]  # the texts that have each feature
        logs = np.log(np.arange(len(sample.rows) + 1) + self.smoothing).astype(np.float32)
        lengths = np.diff(sample.features.indptr)[sample.rows] * sample.weights_or_ones
        sizes = np.bincount(sample.labels, lengths, sample.n_classes)
        padding = max(len(totals), 1) * self.smoothing
        offsets = np.log((sizes.sum() - sizes + padding) / (sizes + padding)).astype(np.float32)

        # Scaling by the root of the ratio scores better out of fold than by the ratio itself.
        def scaling(block: range, scales: np.ndarray) -> None:
            inside = (block.start <= sample.labels) & (sample.labels < block.stop)
            own = sample.take(inside)
            class_sums(replace(own, labels=own.labels - block[0]), presence=True, out=scales)
            shifts = offsets[block.start : block.stop]
            if sample.weights is None:
                _to_ratio_sizes(scales, totals, shifts, logs)
            else:  # the counts are not whole numbers, so the table of logarithms is of no use
                counts = scales[:, : len(block)]
                others = np.maximum(totals[:, None] - counts, 0) + self.smoothing
                counts[:] = abs(np.log((counts + self.smoothing) / others) + shifts)

        return self.solve(sample, scaling)


@kernel
def _to_ratio_sizes(
    counts: np.ndarray, totals: np.ndarray, offsets: np.ndarray, logs: np.ndarray
) -> None:
    for feature in range(len(counts)):
        for lane in range(len(offsets)):
            inside = counts[feature, lane]
            ratio = logs[uint32(inside)] - logs[uint32(totals[feature] - inside)]
            counts[feature, lane] = abs(ratio + offsets[lane])
