"""What a model keeps of its held-out predictions: counts alone, however many rows there were."""

from typing import Any

import numpy as np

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
        "coverage": _coverage(confidence, right, predicted, classes),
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


def _coverage(
    confidence: np.ndarray, right: np.ndarray, predicted: np.ndarray, classes: int
) -> dict[str, Any]:
    """For each falling threshold and predicted class, the rows that reach it and the right ones.

    The thresholds are zero and quantiles of the confidence, so no label has a say in them.
    """
    steps = np.clip(4000 // classes, 20, 100)
    places = np.arange(steps) * len(confidence) // steps
    ordered = np.sort(confidence)
    quantiles = ordered[places][ordered[places] > ordered[0]]
    rising = np.unique([0, *quantiles])
    cells = (len(rising) - np.searchsorted(rising, confidence, "right")) * classes + predicted

    def table(cells: np.ndarray) -> list[list[int]]:
        counts = np.bincount(cells, minlength=len(rising) * classes)
        return counts.reshape(-1, classes).cumsum(axis=0).tolist()

    return {
        "thresholds": rising[::-1].tolist(),
        "labelled": table(cells),
        "right": table(cells[right]),
    }
