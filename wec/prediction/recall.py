"""The probability from which a class must be given, for it to reach a recall."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
lazy from scipy.special import bdtr, betaincinv

from wec.data.values import counted, quoted
from wec.errors import InputError
from wec.prediction.abstention import RISK
from wec.prediction.confidence import rounded
from wec.store.bundle import Arrays

RANKS = 10  # a class is given only where it is among this many likeliest
_MOST_CELLS = 500_000  # held-out rows x ranks; 2 MB of a model file
_SCALE = 10_000  # probabilities are rounded to four places
_CHUNK = 4096


def ranked(probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's likeliest classes, in falling order, and their probabilities."""
    classes = np.argsort(-probabilities, axis=1, kind="stable")[:, :RANKS].copy()
    return classes, rounded(np.take_along_axis(probabilities, classes, axis=1))


def held_out_arrays(probabilities: np.ndarray, labels: np.ndarray, rows: np.ndarray) -> Arrays:
    """What a model keeps of these rows. Counts would not do, as one class takes rows of another."""
    most = _MOST_CELLS // min(RANKS, probabilities.shape[1])
    if len(rows) > most:
        rows = np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
    parts = [ranked(probabilities[own]) for own in np.split(rows, range(_CHUNK, len(rows), _CHUNK))]
    classes, shares = map(np.vstack, zip(*parts, strict=True))
    arrays = {"labels": labels[rows], "classes": classes, "shares": np.rint(shares * _SCALE)}
    return {name: values.astype(np.uint16) for name, values in arrays.items()}


def held_out_rows(arrays: Arrays) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The labels, and what `ranked` gave."""
    return arrays["labels"].astype(int), arrays["classes"].astype(int), arrays["shares"] / _SCALE


def choose(
    classes: np.ndarray, shares: np.ndarray, floors: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each row the likeliest class that reaches its floor, or else the likeliest of all.

    Also returns that class's probability, and whether it reached its floor.
    """
    reaches = shares >= floors[classes]
    chosen = np.arange(len(classes)), reaches.argmax(axis=1)
    return classes[chosen], shares[chosen], reaches[chosen]


def recall_floors(held_out: Arrays, asked: Mapping[int, float], names: Sequence[str]) -> np.ndarray:
    """For each class the highest floor that passes an exact binomial test; infinite if not asked.

    A lower floor for one class can take rows from another, so all are lowered until none moves.
    """
    labels, classes, shares = held_out_rows(held_out)
    is_label = classes == labels[:, None]
    floors = np.full(len(names), np.inf)
    while True:
        is_free = np.cumsum((shares >= floors[classes]) & ~is_label, axis=1) == 0
        own = (shares * (is_label & is_free)).sum(axis=1)
        before = floors.copy()
        for number, recall in asked.items():
            floors[number] = _floor(np.sort(own[labels == number]), recall, names[number])
        if np.array_equal(floors, before):
            return floors


def _floor(rising: np.ndarray, recall: float, name: str) -> float:
    """`rising` is the class's probability in its own rows, or 0 where it cannot be given."""
    rows, lost = len(rising), int((rising == 0).sum())
    passing = np.flatnonzero(bdtr(np.arange(rows), rows, 1 - recall) <= RISK)  # numbers of misses
    if len(passing) > lost:
        return float(rising[passing[-1]])
    best = math.floor(1000 * betaincinv(rows - lost, lost + 1, RISK)) / 1000 if rows > lost else 0
    instead = f"Ask for at most {best:g}, or train" if best else "Train"
    raise InputError(
        f"This model cannot reach a recall of {recall:g} for {quoted(name)}, going by the "
        f"{counted(rows, 'held-out row')} of that class. {instead} on more rows."
    )
