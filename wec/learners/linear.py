"""What the linear learners share: their saved form, and sums of features by class."""

import numpy as np
from numba import uint32, uint64

from wec.bundle import Arrays
from wec.kernel import kernel
from wec.learners.protocol import Output, Sample, Scorer


class Linear:
    """Saved as `weights` (features x classes) and `bias`.

    Two classes may share one column, which scores the second against the first.
    """

    output: Output = "logits"

    def load(self, arrays: Arrays) -> Scorer:
        weights, bias = arrays["weights"], arrays["bias"]
        return lambda features: two_columns(features @ weights + bias)


def two_columns(scores: np.ndarray) -> np.ndarray:
    """Give the first class its own column where one column stands for two classes."""
    return np.hstack([np.zeros_like(scores), scores]) if scores.shape[1] == 1 else scores


def linear_arrays(weights: np.ndarray, bias: np.ndarray) -> Arrays:
    return {
        "weights": np.ascontiguousarray(weights, np.float32),
        "bias": np.asarray(bias, np.float32),
    }


def class_sums(sample: Sample, *, presence: bool = False) -> np.ndarray:
    """Features x classes: the sum of each feature, or the number of texts that have it."""
    matrix = sample.features
    sums = np.zeros((matrix.shape[1], sample.n_classes), np.float32)
    _add_rows(
        matrix.data, matrix.indices, matrix.indptr, sample.rows, sample.labels, presence, sums
    )
    return sums


@kernel
def _add_rows(
    values: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    presence: bool,
    sums: np.ndarray,
) -> None:
    for place, row in enumerate(rows):
        label = uint32(labels[place])
        for entry in range(uint64(starts[row]), uint64(starts[row + 1])):
            sums[uint32(columns[entry]), label] += np.float32(1) if presence else values[entry]
