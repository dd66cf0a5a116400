"""Confidence as it is reported."""

import numpy as np


def rounded(probabilities: np.ndarray) -> np.ndarray:
    """Confidence as users see it and as thresholds apply to it. Nothing is ever certain."""
    return np.minimum(probabilities.astype(float).round(4), 0.9999)
