"""Scores the ensemble on training rows that neither its members nor its weights were fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from wec.ensemble.options import Search
from wec.ensemble.search import search
from wec.ensemble.support import SupportMatrix
from wec.evaluation.curves import curves
from wec.evaluation.scores import Scores, decisions, summarise
from wec.store.bundle import Arrays
from wec.target.metrics import Counts
from wec.target.target import Target

_CHUNK = 4096


@dataclass(frozen=True)
class Validation:
    scores: Scores
    rows: np.ndarray  # places in the corpus: all of them, or by time only the newest
    probabilities: np.ndarray  # rows x classes
    known: np.ndarray  # for each row, whether the members that scored it had seen its class
    counted: np.ndarray  # true for one row of each text and its near-copies: the scored rows
    familiarity: Arrays = field(default_factory=dict)  # what calibrated the probabilities
    unfamiliar: int = 0  # rows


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
    decided = np.empty((len(members) + 2, len(later)), np.int32)
    for scored in [later] if by_time else [later, ~later]:
        combiner, _ = search(support, settings, seed, among=~scored)
        rows = np.flatnonzero(scored)
        for chunk in np.split(rows, range(_CHUNK, len(rows), _CHUNK)):
            logits = support.logits[chunk]
            probabilities[chunk] = combiner.probabilities(logits)
            decided[:, chunk] = decisions(combiner, logits, probabilities[chunk])
    kept = later if by_time else np.ones_like(later)
    counted = kept & support.counted
    labels = support.labels[counted]
    scores = summarise(Counts.of(labels, decided[:, counted], len(classes)), members, classes)
    scores |= {"by_time": by_time, "copies": int(kept.sum() - counted.sum())}
    by_row = support.rows, probabilities, support.known, support.counted
    places, held_out, known, counted = (each[kept] if by_time else each for each in by_row)
    return Validation(scores, places, held_out, known, counted)


def rescored(validation: Validation, probabilities: np.ndarray, target: Target) -> Validation:
    """With the ensemble's scores and curves for its calibrated probabilities."""
    counted = validation.counted
    labels, own = target.labels[validation.rows[counted]], probabilities[counted]
    counts = Counts.of(labels, np.tile(own.argmax(axis=1), (2, 1)), len(target.classes))
    scores = validation.scores | summarise(counts, [], target.class_names) | curves(own, labels)
    scores |= {name: validation.scores[name] for name in ("average", "members")}
    return replace(validation, scores=scores, probabilities=probabilities)
