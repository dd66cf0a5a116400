"""Temperature scaling. Arrays here have classes first and rows last, which NumPy sums fastest."""

import numpy as np

_LEAST_LOG_SUPPORT = -14.0  # so that no member can veto a class


def log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(axis=0)
    # Clipped, because arithmetic on subnormal numbers is slow.
    shifted -= np.log(np.exp(np.maximum(shifted, -60)).sum(axis=0))
    return shifted


def log_supports(logits: np.ndarray, sharpness: np.ndarray) -> np.ndarray:
    """Classes x members x rows, with one sharpness a member."""
    logs = log_softmax(logits * sharpness[:, None])
    return np.maximum(logs, _LEAST_LOG_SUPPORT, out=logs)


def fit_sharpness(
    logits: np.ndarray, labels: np.ndarray, expected: float, weights: np.ndarray | None = None
) -> float:
    """The inverse temperature of least log loss, for logits of classes x rows.

    A gamma prior around `expected` keeps it positive and finite on a handful of rows.
    """
    logits = logits - logits.max(axis=0)
    each = 1 if weights is None else weights
    truth = float((each * logits[labels, np.arange(len(labels))]).sum(dtype=float))
    sharpness = expected
    for _ in range(30):  # Newton's method
        shares = np.exp(np.maximum(logits * np.float32(sharpness), -60))
        total = shares.sum(axis=0)
        shares *= logits
        mean = shares.sum(axis=0) / total
        variance = np.einsum("cr,cr->r", shares, logits) / total - mean**2
        slope = float((each * mean).sum(dtype=float)) - truth + 1 / expected - 1 / sharpness
        step = slope / (float((each * variance).sum(dtype=float)) + 1 / sharpness**2)
        sharpness = max(sharpness - step, sharpness / 3)
        if abs(step) < 0.02 * sharpness:
            break
    return sharpness
