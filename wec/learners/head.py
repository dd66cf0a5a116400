"""The linear head of a frozen encoder: logistic regression on dense vectors."""

from typing import ClassVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
from scipy.optimize import minimize

from wec.learners.context import current_context
from wec.learners.linear import Linear, linear_arrays
from wec.learners.protocol import Output, Sample
from wec.store.bundle import Arrays


class Head(BaseModel, Linear):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
    output: ClassVar[Output] = "logits"  # type: ignore[misc]

    cost: float = Field(3.0, gt=0)

    def fit(self, sample: Sample) -> Arrays:
        vectors, rows = sample.matrix(), np.arange(len(sample.labels))
        worth = sample.weights_or_ones.astype(np.float32)
        centre = vectors.mean(axis=0)
        vectors -= centre
        # On whitened axes the solver needs a tenth of the steps. The optimum stays the same.
        variances, axes = np.linalg.eigh((vectors.T @ vectors).astype(float) / len(rows))
        variances = np.maximum(variances, 0)
        penalty = max(variances.sum(), 1e-12) / (self.cost * len(rows))
        scales = 1 / np.sqrt(variances + 30 * penalty)
        axes = (axes * scales).astype(np.float32)
        inputs = np.hstack([vectors @ axes, np.ones((len(rows), 1), np.float32)])
        penalties = np.append(penalty * scales**2, 0)[:, None]

        def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
            current_context().check_time()
            weights = flat.reshape(-1, sample.n_classes)
            logits = inputs @ weights.astype(np.float32)
            logits -= logits.max(axis=1, keepdims=True)
            shares = np.exp(np.maximum(logits, -30))
            totals = shares.sum(axis=1)
            value = (worth * (np.log(totals) - logits[rows, sample.labels])).mean(dtype=float)
            shares /= totals[:, None]
            shares[rows, sample.labels] -= 1
            shares *= worth[:, None]
            slope = inputs.T @ shares / len(rows) + penalties * weights
            return value + (penalties * weights**2).sum() / 2, slope.ravel()

        start = np.zeros(inputs.shape[1] * sample.n_classes)
        limits = {"maxiter": 60, "ftol": 1e-5}
        found = minimize(loss, start, jac=True, method="L-BFGS-B", options=limits)
        weights = found.x.reshape(-1, sample.n_classes)
        plain = axes @ weights[:-1]
        return linear_arrays(plain, weights[-1] - centre @ plain)
