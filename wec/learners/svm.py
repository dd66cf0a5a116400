"""Linear SVM, one class against the rest, with the squared hinge loss.

It is liblinear's dual coordinate descent (Hsieh et al., 2008), but one walk over the data
serves a block of up to 16 classes, each in one lane of the processor's vectors.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numba import uint64
from scipy.sparse import hstack

from wec.features.sparse import Parts, parts
from wec.kernel import kernel
from wec.learners.lanes import (
    WIDTHS,
    add,
    aligned_zeros,
    broadcast,
    load,
    multiply,
    prefetch,
    store,
)
from wec.learners.linear import MANY_CLASSES, Linear, linear_arrays, sparsify
from wec.learners.protocol import Output, Sample
from wec.store.bundle import Arrays

# Is given a block's classes and zeros, features x lanes, and fills in the squared scales.
Scaling = Callable[[range, np.ndarray], object]

_BIAS_SCALE = 0.03  # the square of the constant feature that stands for the bias
_NEGLIGIBLE = 0.001  # with many classes, weights below this share of the largest are dropped
_PREFETCHED = 1024  # entries of a row; a longer one is a stream that the processor follows


@dataclass(frozen=True)
class SVM(Linear):
    output: Output = "margins"
    cost: float = 1.0
    slack: float = 0.1  # a margin this near to its optimum is left alone
    tolerance: float = 0.04  # stop when an epoch gains less than this share of the dual objective
    max_epochs: int = 30

    def fit(self, sample: Sample) -> Arrays:
        return self.solve(sample)

    def solve(
        self, sample: Sample, scaling: Scaling | None = None, row_weights: np.ndarray | None = None
    ) -> Arrays:
        """Fit as if each class scaled the features, and each row stood as often as its weight."""
        costs = self.cost * (sample.weights_or_ones if row_weights is None else row_weights)
        ridges = (0.5 / costs).astype(np.float32)
        classes, is_many = range(sample.n_classes), sample.n_classes >= MANY_CLASSES
        classes = classes[1:] if len(classes) == 2 else classes
        solved, biases = [], []
        for first in range(0, len(classes), WIDTHS[-1]):
            block = classes[first : first + WIDTHS[-1]]
            # A bias of -1 already rejects a class, so only its near misses need weights.
            biases.append(np.full(len(block), -1 if is_many else 0, np.float32))
            own = self._solve_block(sample, block, scaling, ridges, biases[-1])
            solved.append(sparsify(own, _NEGLIGIBLE * own.max(initial=0)) if is_many else own)
        weights = hstack(solved, "csr") if is_many else np.hstack(solved)
        return linear_arrays(weights, np.concatenate(biases))

    def _solve_block(
        self,
        sample: Sample,
        block: range,
        scaling: Scaling | None,
        ridges: np.ndarray,
        bias: np.ndarray,
    ) -> np.ndarray:
        features, rows = sample.features, len(sample.rows)
        width = next(width for width in WIDTHS if width >= len(block))
        weights = aligned_zeros(features.shape[1], width)
        scales = aligned_zeros(features.shape[1] if scaling else 0, width)
        if scaling:
            scaling(block, scales)
        targets = sample.labels - block[0]
        problem = (parts(features), sample.rows, targets, scales, ridges, self.slack)
        state = weights, bias, aligned_zeros(rows, width), aligned_zeros(rows, width)
        random = np.random.default_rng(sample.seed)
        objective = 0.0
        for _ in range(self.max_epochs):
            gain = _epoch(*problem, random.permutation(rows), *state, (0,) * width)
            objective += gain
            if gain <= self.tolerance * objective:
                break
        return weights[:, : len(block)]


@kernel
def _epoch(
    matrix: Parts,
    rows: np.ndarray,
    targets: np.ndarray,
    scales: np.ndarray,  # features x lanes, squared; or empty
    ridges: np.ndarray,
    slack: float,
    order: np.ndarray,
    weights: np.ndarray,  # features x lanes, scales included
    bias: np.ndarray,
    duals: np.ndarray,  # rows x lanes
    curvatures: np.ndarray,  # each dual's second derivative, or 0 until it is needed
    lanes: tuple[int, ...],  # its length makes the width known when this is compiled
) -> float:
    all_values, all_columns, starts = matrix
    scores, steps = np.zeros(len(lanes), np.float32), np.zeros(len(lanes), np.float32)
    gain = 0.0
    firsts, ends = starts[rows[order]], starts[rows[order] + 1]
    for turn, place in enumerate(order):
        # The processor cannot foresee a random order, and would wait for each row.
        ahead = min(turn + 2, len(order) - 1)
        for entry in range(firsts[ahead], min(ends[ahead], firsts[ahead] + _PREFETCHED), 16):
            prefetch(all_values, entry)
            prefetch(all_columns, entry)
        prefetch(duals, order[ahead] * len(lanes))
        prefetch(curvatures, order[ahead] * len(lanes))
        start, end = firsts[turn], ends[turn]
        values, columns, ridge = all_values[start:end], all_columns[start:end], ridges[place]
        _weighted_sum(values, False, columns, weights, lanes, scores)
        steps[:], has_moved = 0, False
        for lane in range(len(bias)):
            sign = np.float32(1 if targets[place] == lane else -1)
            dual = duals[place, lane]
            slope = sign * (scores[lane] + bias[lane]) - np.float32(1) + ridge * dual
            if slope < -slack or (slope > slack and dual > 0):
                if curvatures[place, lane] == 0:
                    _curvature(
                        values, columns, scales, _BIAS_SCALE + ridge, lanes, curvatures[place]
                    )
                change = max(-slope / curvatures[place, lane], -dual)
                gain -= change * (slope + change * curvatures[place, lane] / 2)
                duals[place, lane] += change
                bias[lane] += sign * change * _BIAS_SCALE
                steps[lane], has_moved = sign * change, True
        if has_moved:
            _update_weights(values, columns, scales, steps, lanes, weights)
    return gain


@kernel
def _weighted_sum(
    values: np.ndarray,
    squared: bool,
    columns: np.ndarray,
    rows: np.ndarray,
    lanes: tuple[int, ...],
    out: np.ndarray,
) -> None:
    # Two sums take turns, so that no addition waits for the one before it.
    one = other = broadcast(np.float32(0), lanes)
    for at in range(uint64(len(values))):
        value = broadcast(values[at] * values[at] if squared else values[at], lanes)
        one, other = other, add(one, multiply(value, load(rows, columns[at], lanes)))
    store(out, 0, add(one, other))


@kernel
def _curvature(
    values: np.ndarray,
    columns: np.ndarray,
    scales: np.ndarray,
    least: float,
    lanes: tuple[int, ...],
    out: np.ndarray,
) -> None:
    if len(scales):
        _weighted_sum(values, True, columns, scales, lanes, out)
    else:
        for at in range(len(values)):
            least += values[at] * values[at]
    for lane in range(len(lanes)):
        out[lane] += least


@kernel
def _update_weights(
    values: np.ndarray,
    columns: np.ndarray,
    scales: np.ndarray,
    steps: np.ndarray,
    lanes: tuple[int, ...],
    weights: np.ndarray,
) -> None:
    step = load(steps, 0, lanes)
    for at in range(uint64(len(values))):
        change = multiply(step, broadcast(values[at], lanes))
        if len(scales):
            change = multiply(change, load(scales, columns[at], lanes))
        store(weights, columns[at], add(load(weights, columns[at], lanes), change))
