"""Scores on the test rows of one split."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from wec.data.corpus import Corpus
from wec.data.folds import Folds
from wec.ensemble.combiner import Combiner
from wec.ensemble.members import Member
from wec.features.protocol import Features
from wec.model.model import Model
from wec.store.bundle import Arrays
from wec.target.metrics import Counts
from wec.target.target import Target

METRICS = ("accuracy", "macro_f1")
WITH_RATES = "bagging_rs"  # the learner that is tried at each subspace rate

Score = dict[str, Any]  # a method, the metrics, and whatever else tells it from the others


def split_rows(corpus: Corpus, folds: Folds, fold: int, held: bool) -> Corpus:
    """Make a corpus of the rows inside one fold, or of those outside it."""
    return replace(corpus.take(folds.split(fold)[held].tolist()), groups=None, times=None, notes=[])


def score_ensembles(
    members: Sequence[Member],
    representations: Sequence[Arrays],
    fitted: Sequence[Arrays],
    ensembles: dict[str, list[str]],
    weights: Sequence[tuple[Combiner, list[float]]],
    boilerplate: Arrays,
    classes: list[str],
    test: Corpus,
) -> dict[str, Any]:
    """Score each member, and each ensemble of them, on the test rows."""
    names, combiners = list(map(str, members)), [combiner for combiner, _ in weights]
    arrays = {member.representation: representations[at] for at, member in enumerate(members)}
    by_member = dict(zip(names, fitted, strict=True))
    model = Model(list(classes), arrays, by_member, combiners[0], None, {}, boilerplate=boilerplate)
    logits = model.map(np.ascontiguousarray, test.texts, threads=1)
    scores = [_score(name, logits[:, at], classes, test) for at, name in enumerate(names)]
    by_class = {}
    for (name, own), combiner in zip(ensembles.items(), combiners, strict=True):
        probabilities = combiner.probabilities(logits[:, list(map(names.index, own))])
        scores.append(_score(name, probabilities, classes, test))
        by_class[name] = {
            member: dict(zip(classes, row, strict=True))
            for member, row in zip(own, combiner.weights.tolist(), strict=True)
        }
    return {"scores": scores, "weights": by_class}


def score_grid(
    member: Member,
    sizes: Sequence[int],
    rates: Sequence[float],
    representation: Arrays,
    features: Features,
    target: Target,
    test: Corpus,
    seed: int,
) -> list[Score]:
    """Fit one member at each feature size and subspace rate, and score it on the test rows."""
    test_features, scores = member.featuriser.load(representation)(test.texts), []
    for size in sizes:
        for rate in rates if member.learner == WITH_RATES else [None]:
            options = dict(member.options)
            if rate:
                options[WITH_RATES] = {**options.get(WITH_RATES, {}), "subspace": rate}
            own = replace(member, selected=size, options=options)
            supports = own.load(own.fit(features, target.labels, seed))(test_features)
            score = _score(str(member), supports, target.class_names, test)
            scores.append(score | {"size": size, "rate": rate})
    return scores


def _score(method: str, supports: np.ndarray, classes: Sequence[str], test: Corpus) -> Score:
    # A class that training lacks gets a number past the others.
    number_of = {name: number for number, name in enumerate(classes)}
    labels = np.array([number_of.setdefault(name, len(number_of)) for name in test.labels])
    scores = Counts.of(labels, supports.argmax(axis=1), len(number_of)).scores()
    return {"method": method} | {metric: scores[metric] for metric in METRICS}
