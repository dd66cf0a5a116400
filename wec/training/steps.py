"""What the pipeline's steps do. Each is a plain function of the results of earlier ones."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from wec.data.corpus import Columns
from wec.data.folds import Folds, make_folds
from wec.data.near_copies import Copies, Fingerprints, Survey, numbered
from wec.ensemble.combiner import Combiner
from wec.ensemble.members import UNKNOWN_CLASS, Member
from wec.ensemble.support import SupportMatrix, support_matrix
from wec.evaluation.drift import Tally
from wec.evaluation.notes import missed_class_notes
from wec.evaluation.validation import Validation
from wec.features.protocol import Features
from wec.model.model import Model
from wec.prediction.recall import held_out_arrays
from wec.store.bundle import Arrays
from wec.target.target import Target

_MOST_FINGERPRINTS = 100_000  # texts; about 3 MB of a model file


def find_copies(texts: Sequence[str], target: Target) -> Copies:
    """Group the near-copies among the texts, and take the texts' fingerprints."""
    survey = Survey(texts, target.strata.tolist())
    return Copies(survey.groups(), survey.fingerprints(_MOST_FINGERPRINTS))


def split_folds(
    copies: Sequence[Hashable],
    target: Target,
    groups: Sequence[Hashable] | None,
    times: Sequence[float] | None,
    count: int,
    seed: int,
) -> Folds:
    """Decide which rows are held out together."""
    return make_folds(numbered(copies), target.strata, count, seed, groups, times)


def fit_fold(
    member: Member, features: Features, target: Target, folds: Folds, fold: int, seed: int
) -> np.ndarray:
    """Fit a member without one fold, and score that fold."""
    return member.held_out_logits(features, target.labels, *folds.split(fold), seed, target.weights)


def fit_all(member: Member, features: Features, target: Target, seed: int) -> Arrays:
    """Fit a member on all rows."""
    return member.fit(features, target.labels, seed, target.weights)


def assemble(
    members: Sequence[Member],
    held_out: Sequence[Sequence[np.ndarray]],
    own_folds: Sequence[Folds],
    folds: Folds,
    target: Target,
) -> SupportMatrix:
    """Assemble the support matrix."""
    logits = [refold(*own, folds) for own in zip(held_out, own_folds, strict=True)]
    margins = [member.gives_margins for member in members]
    return support_matrix(logits, margins, target.labels, folds, target.weights)


def refold(held_out: Sequence[np.ndarray], own: Folds, common: Folds) -> Sequence[np.ndarray]:
    """From logits by the member's `own` folds to the same rows' logits by the `common` folds."""
    if np.array_equal(own.of_row, common.of_row):
        return held_out
    logits = np.zeros((len(own.of_row), held_out[0].shape[1]), np.float32)
    for fold, part in enumerate(held_out):
        # The search takes such a class as known, so one row of it must not ruin the calibration.
        unknown = part == UNKNOWN_CLASS
        least = np.where(unknown, np.inf, part).min(axis=1, keepdims=True)
        logits[own.of_row == fold] = np.where(unknown, least, part)
    return [logits[common.of_row == fold] for fold in range(common.count)]


def publish(
    weights: tuple[Combiner, list[float]],
    validation: Validation,
    members: Sequence[Member],
    representations: Sequence[Arrays],
    fitted: Sequence[Arrays],
    boilerplate: Arrays,
    target: Target,
    columns: Columns | None,
    settings: dict[str, Any],
    notes: list[str],
    fingerprints: Fingerprints,
) -> Model:
    """Make the model. Members without weight are left out, so that prediction is faster."""
    (combiner, swarm_loss), held_out = weights, validation.probabilities
    classes, labels = target.classes, target.labels[validation.rows]
    weighted = combiner.weights.any(axis=1)
    kept = np.flatnonzero(weighted) if weighted.any() else np.arange(len(members))
    place_of = {members[place].representation: place for place in kept.tolist()}
    tally = Tally.of(held_out.argmax(axis=1), held_out.max(axis=1), len(classes))
    tally = replace(tally, unfamiliar=validation.unfamiliar)
    return Model(
        classes,
        {name: representations[place] for name, place in place_of.items()},
        {str(members[place]): fitted[place] for place in kept.tolist()},
        combiner.keep(kept),
        columns,
        {
            "settings": settings,
            "scores": validation.scores,
            "tally": tally.to_json(),
            "swarm_loss": swarm_loss,
            "notes": notes + missed_class_notes(validation.scores, settings["metric"]),
        },
        fingerprints=fingerprints,
        boilerplate=boilerplate,
        familiarity=validation.familiarity,
        held_out=held_out_arrays(held_out, labels, np.flatnonzero(validation.counted)),
    )
