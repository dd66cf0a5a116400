"""What the linear learners share: their saved form, and sums of features by class."""

import numpy as np
from numba import uint32, uint64
from scipy.sparse import csr_array

from wec.features.protocol import Features
from wec.features.sparse import Parts, matrix_arrays, matrix_of, parts
from wec.kernel import kernel
from wec.learners.lanes import WIDTHS, add, broadcast, load, multiply, store
from wec.learners.protocol import Output, Sample, Scorer
from wec.store.bundle import Arrays, prefixed, under

MANY_CLASSES = 100  # from which most features say nothing of most classes


class Linear:
    """Saved as `weights` (features x classes) and `bias`.

    Two classes may share one column, which scores the second against the first. With many
    classes, `weights` may be a sparse matrix.
    """

    output: Output = "logits"

    def load(self, arrays: Arrays) -> Scorer:
        bias = arrays["bias"]
        if (dense := arrays.get("weights")) is not None:
            return lambda features: two_columns(product(features, dense) + bias)
        weights = matrix_of(under("weights", arrays))
        weights.check_format()
        return lambda features: _by_sparse(parts(features), parts(weights), len(bias)) + bias


def product(features: Features, weights: np.ndarray) -> np.ndarray:
    """`features @ weights`, which for a sparse matrix takes three times as long."""
    fits = features.shape[1] == len(weights) and weights.dtype == features.dtype == np.float32
    if not (fits and isinstance(features, csr_array)):
        return features @ weights
    width = max(width for width in WIDTHS if width <= weights.shape[1])
    return _by_dense(parts(features), np.ascontiguousarray(weights), (0,) * width)


def two_columns(scores: np.ndarray) -> np.ndarray:
    """Give the first class its own column where one column stands for two classes."""
    return np.hstack([np.zeros_like(scores), scores]) if scores.shape[1] == 1 else scores


def linear_arrays(weights: np.ndarray | csr_array, bias: np.ndarray) -> Arrays:
    arrays = {"bias": np.asarray(bias, np.float32)}
    if isinstance(weights, csr_array):
        return arrays | prefixed("weights", matrix_arrays(weights))
    return arrays | {"weights": np.ascontiguousarray(weights, np.float32)}


def sparsify(dense: np.ndarray, least: float) -> csr_array:
    """The entries that are larger than `least`, in either direction."""
    return csr_array(_sparsify(np.ascontiguousarray(dense), np.float32(least)), dense.shape)


def class_sums(
    sample: Sample, *, presence: bool = False, out: np.ndarray | None = None
) -> np.ndarray:
    """Features x classes: the weighted sum of each feature, or the weight of the texts with it."""
    matrix = sample.features
    sums = np.zeros((matrix.shape[1], sample.n_classes), np.float32) if out is None else out
    weights = sample.weights_or_ones.astype(np.float32)
    _add_rows(*parts(matrix), sample.rows, sample.labels, weights, presence, sums)
    return sums


@kernel
def _sparsify(dense: np.ndarray, least: np.float32) -> Parts:
    starts = np.zeros(len(dense) + 1, np.int32)
    for row in range(len(dense)):
        count = 0
        for column in range(dense.shape[1]):
            count += abs(dense[row, column]) > least
        starts[row + 1] = starts[row] + count
    values, columns = np.empty(starts[-1] + 1, np.float32), np.empty(starts[-1] + 1, np.int32)
    for row in range(len(dense)):
        at = uint64(starts[row])
        for column in range(dense.shape[1]):
            values[at], columns[at] = dense[row, column], column
            at += uint64(abs(dense[row, column]) > least)
    return values[:-1], columns[:-1], starts


@kernel
def _by_dense(features: Parts, weights: np.ndarray, lanes: tuple[int, ...]) -> np.ndarray:
    (values, columns, starts), classes = features, weights.shape[1]
    scores = np.empty((len(starts) - 1, classes), np.float32)
    for row in range(len(scores)):
        for block in range(0, classes, len(lanes)):
            first = min(block, classes - len(lanes))  # the last block overlaps the one before
            one = other = broadcast(np.float32(0), lanes)
            for at in range(uint64(starts[row]), uint64(starts[row + 1])):
                own = load(weights[uint32(columns[at]), first:], 0, lanes)
                one, other = other, add(one, multiply(broadcast(values[at], lanes), own))
            store(scores[row, first:], 0, add(one, other))
    return scores


@kernel
def _by_sparse(features: Parts, weights: Parts, classes: int) -> np.ndarray:
    """A dense result. SciPy takes several times as long, since it makes a sparse one first."""
    (values, columns, starts), (own, own_classes, own_starts) = features, weights
    scores = np.zeros((len(starts) - 1, classes), np.float32)
    for row in range(len(scores)):
        out = scores[row]
        for entry in range(uint64(starts[row]), uint64(starts[row + 1])):
            value, column = values[entry], uint64(columns[entry])
            for at in range(uint64(own_starts[column]), uint64(own_starts[column + uint64(1)])):
                out[uint32(own_classes[at])] += value * own[at]
    return scores


@kernel
def _add_rows(
    values: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    presence: bool,
    sums: np.ndarray,
) -> None:
    for place, row in enumerate(rows):
        label, weight = uint32(labels[place]), weights[place]
        for entry in range(uint64(starts[row]), uint64(starts[row + 1])):
            amount = weight if presence else weight * values[entry]
            sums[uint32(columns[entry]), label] += amount
