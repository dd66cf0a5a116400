"""Fits a costly member's few folds into the support matrix's many."""

from collections.abc import Sequence

import numpy as np

from wec.data.folds import Folds
from wec.ensemble.members import UNKNOWN_CLASS


def refold(held_out: Sequence[np.ndarray], own: Folds, common: Folds) -> Sequence[np.ndarray]:
    """From logits by the member's `own` folds to the same rows' logits by the `common` folds."""
    if np.array_equal(own.of_row, common.of_row):
        return held_out
    logits = np.zeros((len(own.of_row), held_out[0].shape[1]), np.float32)
    for fold, part in enumerate(held_out):
        # The search takes such a class as known, so one row of it must not ruin the calibration.
        unknown = part == UNKNOWN_CLASS
        least = np.where(unknown, np.inf, part).min(axis=1, keepdims=True)
        logits[own.of_row == fold] = np.where(unknown, least, part)
    return [logits[common.of_row == fold] for fold in range(common.count)]
