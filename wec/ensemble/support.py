"""The support matrix: what every member says of every row that it was not fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wec.data.folds import NEVER_HELD, Folds


@dataclass(frozen=True)
class SupportMatrix:
    logits: np.ndarray  # rows x members x classes; the supports are their calibrated softmax
    margins: np.ndarray  # for each member, whether its logits lack a scale of their own
    rows: np.ndarray  # each row's place in the corpus
    labels: np.ndarray
    folds: np.ndarray
    known: np.ndarray  # for each row, whether the members that scored it had seen its class
    counted: np.ndarray  # true for one row of each text and its near-copies
    weights: np.ndarray | None = None  # how much each row counts

    def take(self, rows: np.ndarray) -> SupportMatrix:
        by_row = (self.rows, self.labels, self.folds, self.known, self.counted)
        taken = SupportMatrix(self.logits[rows], self.margins, *(each[rows] for each in by_row))
        return taken if self.weights is None else replace(taken, weights=self.weights[rows])


def support_matrix(
    held_out: Sequence[Sequence[np.ndarray]],  # by member, then by fold
    margins: Sequence[bool],
    labels: np.ndarray,
    folds: Folds,
    weights: np.ndarray | None = None,
) -> SupportMatrix:
    logits = np.empty((len(labels), len(held_out), labels.max() + 1), np.float32)
    known = np.zeros(len(labels), bool)
    for fold in range(folds.count):
        fit, held = folds.split(fold)
        known[held] = np.isin(labels[held], labels[fit])
        for member, by_fold in enumerate(held_out):
            logits[held, member] = by_fold[fold]
    by_row = np.arange(len(labels)), labels, folds.of_row, known, folds.counted
    whole = SupportMatrix(logits, np.array(margins), *by_row, weights)
    return whole.take(np.flatnonzero(folds.of_row != NEVER_HELD)) if folds.by_time else whole
