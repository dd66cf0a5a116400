"""What a model keeps of its held-out predictions: counts alone, however many rows there were."""

from typing import Any

import numpy as np

from wec.prediction.abstention import coverage_table
from wec.prediction.confidence import rounded

MAX_CONFUSIONS = 3000
_RELIABILITY_BINS = 10


def curves(probabilities: np.ndarray, labels: np.ndarray) -> dict[str, Any]:
    """Plain JSON, in which a class is its number."""
    classes = probabilities.shape[1]
    predicted = probabilities.argmax(axis=1)
    confidence = rounded(probabilities[np.arange(len(labels)), predicted])
    right = predicted == labels
    return {
        "confusion": _confusion(labels[~right], predicted[~right], classes),
        "reliability": _reliability(confidence, right),
        "coverage": coverage_table(confidence, labels, predicted, classes),
    }


def _confusion(labels: np.ndarray, predicted: np.ndarray, classes: int) -> list[list[int]]:
    """The commonest errors first, each as label, prediction and rows."""
    cells, rows = np.unique(labels * classes + predicted, return_counts=True)
    order = np.argsort(-rows, kind="stable")[:MAX_CONFUSIONS]
    return np.column_stack([*np.divmod(cells, classes), rows])[order].tolist()


def _reliability(confidence: np.ndarray, right: np.ndarray) -> dict[str, list[float]]:
    bins = (confidence * _RELIABILITY_BINS).astype(int)
    rows = np.bincount(bins)
    filled = rows > 0
    return {
        "rows": rows[filled].tolist(),
        "confidence": (np.bincount(bins, confidence)[filled] / rows[filled]).round(4).tolist(),
        "accuracy": (np.bincount(bins, right)[filled] / rows[filled]).round(4).tolist(),
    }
