"""The weighted combiner: equation 2 of the paper, and its logarithmic form."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wec.ensemble.options import Pooling
from wec.store.bundle import Bundle
from wec.target.calibration import log_softmax, log_supports


@dataclass(frozen=True)
class Combiner:
    pooling: Pooling
    member_sharpness: np.ndarray  # members: the inverse temperature of each
    weights: np.ndarray  # members x classes, in [0, 1]
    bias: np.ndarray  # classes; zero in linear pooling
    sharpness: float  # calibrates the result, and never changes its order

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        """From rows x members x classes to rows x classes."""
        pooled = pool(self.log_supports(logits), self.weights, self.bias, self.pooling)
        return np.exp(log_softmax(self.sharpness * pooled.astype(float))).T

    def log_supports(self, logits: np.ndarray) -> np.ndarray:
        """From rows x members x classes to classes x members x rows."""
        return log_supports(np.ascontiguousarray(logits.T), self.member_sharpness)

    def keep(self, members: np.ndarray) -> Combiner:
        sharpness, weights = self.member_sharpness[members], self.weights[members]
        return Combiner(self.pooling, sharpness, weights, self.bias, self.sharpness)

    def to_bundle(self) -> Bundle:
        arrays = {name: getattr(self, name) for name in ("member_sharpness", "weights", "bias")}
        return Bundle({"pooling": self.pooling, "sharpness": self.sharpness}, arrays)

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Combiner:
        fields: dict[str, Any] = bundle.info | bundle.arrays
        return cls(**fields)


def votes(logs: np.ndarray, pooling: Pooling) -> np.ndarray:
    """What the weights multiply, given the logarithms of the supports."""
    return logs if pooling == "log" else np.exp(logs)


def pool(logs: np.ndarray, weights: np.ndarray, bias: np.ndarray, pooling: Pooling) -> np.ndarray:
    """From log supports, classes x members x rows, to the ensemble's logits, classes x rows."""
    summed = np.einsum("cmr,mc->cr", votes(logs, pooling), weights) + bias[:, None]
    return summed if pooling == "log" else np.log(np.maximum(summed, 1e-12))
