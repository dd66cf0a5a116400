"""Finds the combiner for a support matrix: lines 18 and 19 of the paper's Algorithm 1."""

import numpy as np

from wec.ensemble.combiner import Combiner, pool, votes
from wec.ensemble.objective import CautiousLoss, Loss
from wec.ensemble.options import Search
from wec.ensemble.smooth_start import smooth_start
from wec.ensemble.support import SupportMatrix
from wec.ensemble.swarm import minimise
from wec.target.calibration import fit_sharpness, log_supports

MAX_ROWS = 50_000  # more rows no longer change the weights
_MAX_CELLS = 5_000_000  # rows x classes, as long as that leaves ten rows a class
_MARGIN_SHARPNESS = 3.0  # about what an SVM's margins need
_RADIUS = 0.15  # how far the swarm may stray from a smooth start, as a share of each weight
# Dividing by the class's share is the best rule for balanced accuracy; F1 lies between.
_EVENING = {"accuracy": 0.0, "macro_f1": 0.5, "balanced_accuracy": 1.0}


def search(
    support: SupportMatrix, settings: Search, seed: int, among: np.ndarray | bool = True
) -> tuple[Combiner, list[float]]:
    """Search for the weights with the swarm.

    Returns the combiner, and the swarm's best loss after each iteration. `among` masks rows.
    """
    random = np.random.default_rng(seed)
    _, members, classes = support.logits.shape
    member_sharpness = np.where(support.margins, _MARGIN_SHARPNESS, 1).astype(np.float32)
    weights = np.full((members, classes), 1 / members, np.float32)
    bias = np.zeros(classes, np.float32)

    # A class that no member could have got right says nothing of weights, and is not searched.
    rows = _sample(np.flatnonzero(support.known & support.counted & among), classes, random)
    searched, labels = np.unique(support.labels[rows], return_inverse=True)
    if len(searched) < 2:
        return Combiner(settings.pooling, member_sharpness, weights, bias, 1.0), []
    worth = None  # of each row
    if support.weights is not None:
        worth = support.weights[rows] / support.weights[rows].mean()
    logits = np.empty((len(searched), members, len(rows)), np.float32)
    for member in range(members):
        logits[:, member] = support.logits[rows, member].T[searched]
        if settings.pooling == "log" or support.margins[member]:
            expected = float(member_sharpness[member])
            member_sharpness[member] = fit_sharpness(logits[:, member], labels, expected, worth)
    logs = log_supports(logits, member_sharpness)

    find = _from_smooth_start if settings.pooling == "log" else _from_random_start
    found, bias[searched], history = find(logs, labels, worth, settings, random)
    weights[:] = found.mean(axis=1, keepdims=True)
    weights[:, searched] = found
    pooled = pool(logs, weights[:, searched], bias[searched], settings.pooling)
    sharpness = fit_sharpness(pooled, labels, 1.0, worth)
    return Combiner(settings.pooling, member_sharpness, weights, bias, sharpness), history


def _sample(rows: np.ndarray, classes: int, random: np.random.Generator) -> np.ndarray:
    most = min(MAX_ROWS, max(_MAX_CELLS // classes, 10 * classes))
    return rows if len(rows) <= most else np.sort(random.choice(rows, most, replace=False))


def _from_random_start(
    logs: np.ndarray,
    labels: np.ndarray,
    worth: np.ndarray | None,
    settings: Search,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, list[float]]:
    classes, members, _ = logs.shape
    loss = Loss(votes(logs, "linear"), labels, settings.metric, worth)
    low, high = np.zeros((members, classes)), np.ones((members, classes))
    weights, history = minimise(loss, low, high, settings.swarm, random)
    return weights, np.zeros(classes), history


def _from_smooth_start(
    logs: np.ndarray,
    labels: np.ndarray,
    worth: np.ndarray | None,
    settings: Search,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, list[float]]:
    start, bias = smooth_start(logs, labels, settings.drop_below, worth)
    log_sizes = np.log(np.bincount(labels, worth))
    bias = bias - _EVENING[settings.metric] * (log_sizes - log_sizes.mean())
    start_logits = pool(logs, start.astype(np.float32), bias.astype(np.float32), "log")
    # Scaling weights and bias alike changes no decision, and brings the weights into [0, 1].
    scale = max(1.0, start.max())
    start, bias = start / scale, (bias / scale).astype(np.float32)
    loss = CautiousLoss(logs, labels, settings.metric, bias, start_logits, worth)
    low, high = start * (1 - _RADIUS), np.minimum(start * (1 + _RADIUS), 1)
    weights, history = minimise(loss, low, high, settings.swarm, random, start)
    return weights, bias, history
