"""Particle swarm optimisation: equations 6 and 7 of the paper."""

from collections.abc import Callable

import numpy as np

from wec.ensemble.options import Swarm


def minimise(
    loss: Callable[[np.ndarray], np.ndarray],  # particles x members x classes -> particles
    low: np.ndarray,  # members x classes
    high: np.ndarray,
    swarm: Swarm,
    random: np.random.Generator,
    start: np.ndarray | None = None,
) -> tuple[np.ndarray, list[float]]:
    """Return the best position, and the best loss at the start and after each iteration."""
    shape = (swarm.particles, *low.shape)
    width = high - low
    positions = random.uniform(low, high, shape)
    velocities = random.uniform(-width, width, shape)
    if start is not None:
        positions[0] = start
    own_best, own_loss = positions.copy(), loss(positions)
    history = [float(own_loss.min())]
    for _ in range(swarm.iterations):
        best = own_best[own_loss.argmin()]
        velocities = (
            swarm.inertia * velocities
            + swarm.social * random.random(shape) * (best - positions)
            + swarm.cognitive * random.random(shape) * (own_best - positions)
        ).clip(-width, width)
        positions = (positions + velocities).clip(low, high)
        losses = loss(positions)
        better = losses < own_loss
        own_best[better], own_loss[better] = positions[better], losses[better]
        history.append(float(own_loss.min()))
    return own_best[own_loss.argmin()], history
