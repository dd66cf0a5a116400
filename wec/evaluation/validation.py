"""Scores the ensemble on training rows that neither its members nor its weights were fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wec.ensemble.options import Search
from wec.ensemble.search import search
from wec.ensemble.support import SupportMatrix
from wec.evaluation.curves import curves
from wec.evaluation.scores import Scores, decisions, summarise
from wec.target.metrics import Counts

_CHUNK = 4096


@dataclass(frozen=True)
class Validation:
    scores: Scores
    rows: np.ndarray  # places in the corpus: all of them, or by time only the newest
    probabilities: np.ndarray  # rows x classes
    known: np.ndarray  # for each row, whether the members that scored it had seen its class


def validate(
    support: SupportMatrix,
    by_time: bool,
    settings: Search,
    seed: int,
    members: Sequence[str],
    classes: Sequence[str],
) -> Validation:
    """Search on half of the folds and score the rest: both ways, or by time only forwards."""
    later = support.folds >= (support.folds.max() + 1) // 2
    probabilities = np.empty((len(later), len(classes)), np.float32)
    counts = []
    for scored in [later] if by_time else [later, ~later]:
        combiner, _ = search(support, settings, seed, among=~scored)
        rows = np.flatnonzero(scored)
        for chunk in np.split(rows, range(_CHUNK, len(rows), _CHUNK)):
            logits = support.logits[chunk]
            probabilities[chunk] = combiner.probabilities(logits)
            decided = decisions(combiner, logits, probabilities[chunk])
            counts.append(Counts.of(support.labels[chunk], decided, len(classes)))
    kept = later if by_time else slice(None)
    scores = summarise(sum(counts[1:], counts[0]), members, classes)
    scores |= {"by_time": by_time, **curves(probabilities[kept], support.labels[kept])}
    return Validation(scores, support.rows[kept], probabilities[kept], support.known[kept])
