"""Two models on the same rows: is the new one worse than chance would explain?"""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from wec.data.folds import duplicate_key
from wec.data.normalising import normalise, plain
from wec.target.metrics import Counts, Metric

_ROUNDS, _SHUFFLES_A_ROUND = 40, 50


@dataclass(frozen=True)
class Comparison:
    rows: int
    new: float = 0.0
    current: float = 0.0
    p_worse: float = 1.0  # the chance of so poor a showing, were both models equally good


def fingerprints(texts: Sequence[str], form: Callable[[str], str] = plain) -> np.ndarray:
    """Tell which texts a model was trained on, apart from case, spacing and digits."""
    digests = (hashlib.blake2b(duplicate_key(text, form), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(digests), "<u8")


def are_among(texts: Sequence[str], seen: np.ndarray) -> np.ndarray:
    """The fingerprints beside a model of format 1 or 2 tell curly quotes from straight ones."""
    found = np.isin(fingerprints(texts), seen)
    others = [texts[row] for row in np.flatnonzero(~found).tolist()]
    found[~found] = np.isin(fingerprints(others, normalise), seen)
    return found


def compare(
    labels: Sequence[str], new: Sequence[str], current: Sequence[str], metric: Metric
) -> Comparison:
    """A paired permutation test. For accuracy, it amounts to McNemar's exact test."""
    if not labels:
        return Comparison(0)
    number_of = {name: place for place, name in enumerate({*labels, *new, *current})}
    truth, ours, theirs = (np.array([number_of[n] for n in row]) for row in (labels, new, current))
    differ = ours != theirs
    agreed = Counts.of(truth[~differ], ours[~differ], len(number_of))
    truth, ours, theirs = truth[differ], ours[differ], theirs[differ]

    def score(predicted: np.ndarray) -> np.ndarray:
        return (agreed + Counts.of(truth, predicted, len(number_of))).score(metric)

    gain = score(ours) - score(theirs)
    random = np.random.default_rng(0)
    as_poor = 0
    for _ in range(_ROUNDS):
        swap = random.random((_SHUFFLES_A_ROUND, len(truth))) < 0.5
        gains = score(np.where(swap, theirs, ours)) - score(np.where(swap, ours, theirs))
        as_poor += int((gains <= gain + 1e-12).sum())
    chance = (as_poor + 1) / (_ROUNDS * _SHUFFLES_A_ROUND + 1)
    return Comparison(len(labels), float(score(ours)), float(score(theirs)), chance)
