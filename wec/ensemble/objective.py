"""The loss of a whole swarm at once: Algorithm 2 of the paper."""

import numpy as np

from wec.kernel import kernel
from wec.target.metrics import Counts, Metric

_SURE = 3.0  # a lead, in logits, that no weights near the start overturn
_STANDARD_ERRORS = 3.0  # a high bar, as the swarm makes hundreds of tries
_CHUNK = 256


class Loss:
    """One minus the metric. For accuracy, that is equation 4."""

    def __init__(
        self, votes: np.ndarray, labels: np.ndarray, metric: Metric, worth: np.ndarray | None = None
    ) -> None:
        self.votes = np.ascontiguousarray(votes)  # classes x members x rows
        self.labels = labels
        self.metric = metric
        self.worth = worth  # the rows' own weights

    def __call__(self, weights: np.ndarray) -> np.ndarray:
        classes = len(self.votes)
        predicted = decide(self.votes, weights.astype(np.float32), np.zeros(classes, np.float32))
        return 1 - Counts.of(self.labels, predicted, classes, self.worth).score(self.metric)


class CautiousLoss:
    """The same loss, plus three standard errors of its difference from the loss at the start.

    The swarm then leaves a good start only for a gain that chance does not explain.
    """

    def __init__(
        self,
        votes: np.ndarray,
        labels: np.ndarray,
        metric: Metric,
        bias: np.ndarray,
        start_logits: np.ndarray,  # classes x rows
        worth: np.ndarray | None = None,
    ) -> None:
        classes = len(votes)
        start = start_logits.argmax(axis=0)
        close = (start_logits > start_logits.max(axis=0) - _SURE).sum(axis=0) > 1
        each = np.ones(len(labels)) if worth is None else worth
        self.settled = Counts.of(labels[~close], start[~close], classes, each[~close])
        self.worth = None if worth is None else worth[close]
        self.votes = np.ascontiguousarray(votes[:, :, close])
        self.labels, self.start = labels[close], start[close]
        self.metric, self.bias = metric, bias
        sizes = np.bincount(labels, worth)
        rivals = sizes.sum() if metric == "accuracy" else classes * sizes[self.labels]
        self.squared_worth = each[close] ** 2 / rivals**2

    def __call__(self, weights: np.ndarray) -> np.ndarray:
        predicted = decide(self.votes, weights.astype(np.float32), self.bias)
        counts = Counts.of(self.labels, predicted, len(self.votes), self.worth) + self.settled
        error = np.sqrt((predicted != self.start) @ self.squared_worth)
        return 1 - counts.score(self.metric) + _STANDARD_ERRORS * error


@kernel
def decide(votes: np.ndarray, weights: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """Each particle's class for each row. Rows go in chunks that stay in the processor's cache."""
    classes, members, rows = votes.shape
    predicted = np.zeros((len(weights), rows), np.int32)
    total = np.empty(_CHUNK, np.float32)
    best = np.empty((len(weights), _CHUNK), np.float32)
    for first in range(0, rows, _CHUNK):
        size = min(_CHUNK, rows - first)
        best[:] = -np.inf
        for label in range(classes):
            for particle in range(len(weights)):
                total[:] = bias[label]
                for member in range(members):
                    weight, own = weights[particle, member, label], votes[label, member, first:]
                    for row in range(size):
                        total[row] += weight * own[row]
                top, chosen = best[particle], predicted[particle, first:]
                for row in range(size):
                    chosen[row] = label if total[row] > top[row] else chosen[row]
                    top[row] = max(top[row], total[row])
    return predicted
