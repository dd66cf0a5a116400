"""Where the swarm starts in log pooling: the weights of least regularised log loss."""

import numpy as np
from scipy.optimize import minimize

from wec.target.calibration import log_softmax

# Precisions of Gaussian priors. They rule on a hundred rows and fade on thousands.
_TOWARDS_EQUAL_MEMBERS = 20.0
_TOWARDS_ONE_WEIGHT_A_MEMBER = 40.0
_TOWARDS_NO_BIAS = 5.0


def smooth_start(
    logs: np.ndarray, labels: np.ndarray, drop_below: float, worth: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """From log supports, classes x members x rows, to weights (members x classes) and bias."""
    classes, members, _ = logs.shape
    worth = (np.ones(len(labels)) if worth is None else worth).astype(np.float32)
    shared, _, bias = _fit(logs, labels, worth, np.full(members, 1 / members), np.zeros(classes), 0)
    if not shared.any():  # no member beats chance, so none deserves more trust
        return np.full((members, classes), 1 / members), np.zeros(classes)
    # A useless member is calibrated to even supports, and then any weight leaves it no influence.
    influence = shared * np.ptp(logs, axis=0).mean(axis=1)
    kept = influence >= min(drop_below * influence.sum(), influence.max())
    shared, offsets, bias = _fit(logs[:, kept], labels, worth, shared[kept], bias, classes)
    weights = np.zeros((members, classes))
    weights[kept] = np.maximum(shared[:, None] + offsets, 0)
    return weights, bias


def _fit(
    logs: np.ndarray,
    labels: np.ndarray,
    worth: np.ndarray,
    shared: np.ndarray,
    bias: np.ndarray,
    offsets_each: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fit a weight a member and a bias a class, plus an offset for each pair if asked."""
    classes, members, rows = logs.shape
    truth = (labels, np.arange(rows))
    # A class's parameters bear on fewer rows. Stretching them evens out the curvature.
    stretch = np.sqrt(classes)

    def parts(point: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        shared, bias, offsets = np.split(point, [members, members + classes])
        offsets = offsets.reshape(members, classes) if offsets_each else np.zeros((1, classes))
        return shared, stretch * offsets, stretch * bias

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        shared, offsets, bias = parts(point)
        weights = (shared[:, None] + offsets).T.astype(np.float32)  # classes x members
        logits = (weights[:, None] @ logs)[:, 0] + bias[:, None].astype(np.float32)
        log_shares = log_softmax(logits)
        errors = np.exp(log_shares)
        errors[truth] -= 1
        errors *= worth
        slopes = (logs @ errors[:, :, None])[:, :, 0].T.astype(float)  # members x classes
        uneven = shared - 1 / members
        penalty = (
            _TOWARDS_EQUAL_MEMBERS * (uneven**2).sum()
            + _TOWARDS_NO_BIAS * (bias**2).sum()
            + _TOWARDS_ONE_WEIGHT_A_MEMBER * (offsets**2).sum()
        )
        gradient = [
            slopes.sum(axis=1) + _TOWARDS_EQUAL_MEMBERS * uneven,
            stretch * (errors.sum(axis=1) + _TOWARDS_NO_BIAS * bias),
            stretch * (slopes + _TOWARDS_ONE_WEIGHT_A_MEMBER * offsets)[:, :offsets_each].ravel(),
        ]
        value = penalty / 2 - (worth * log_shares[truth]).sum(dtype=float)
        return value / rows, np.concatenate(gradient) / rows

    start = np.concatenate([shared, bias / stretch, np.zeros(members * offsets_each)])
    bounds = [(0, None)] * members + [(None, None)] * (len(start) - members)
    options = {"maxiter": 40, "ftol": 2e-5}
    return parts(minimize(loss, start, jac=True, bounds=bounds, options=options).x)
