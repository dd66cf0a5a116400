"""Learns from the training rows alone which texts are familiar."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np

from wec.data.folds import Folds
from wec.ensemble.combiner import Combiner
from wec.ensemble.members import Member
from wec.evaluation.validation import Validation, rescored
from wec.features.batch import batches
from wec.model.familiarity import NO_OTHER, UNFAMILIAR_BELOW, Scale, Signals, tempered
from wec.model.prototypes import (
    CHARACTERS,
    evenly,
    learn_ngrams,
    learn_vectors,
    ngram_counts,
    ngram_length,
)
from wec.settings.by_class import numbered
from wec.store.bundle import Arrays, prefixed
from wec.target.target import Target

UNFAMILIAR_SHARE = 0.03  # of the held-out rows
# The shares of the held-out rows whose logits shrink, as they are short or far from their class.
_SHORT_SHARE, _FAR_SHARE = 0.1, 0.25
_CAUTIONS = (2.0, 1.0, 0.5)
# For the standardised signals. `benchmarks/familiarity.py DATA hold-out` scores them.
_WEIGHTS = np.array([1, 0.8, 0.3, 2])
_LEAST_SPREAD = np.array([0.03, 0.2, 0.05, 0.05])  # so that uniform texts make no signal absolute
_STEEPNESS = 2.0  # log odds of familiarity for each standard deviation
_SAMPLE_CHARACTERS = 2**20  # that the prototypes are made of
_LEAST_SAMPLE = 20  # rows of each class


def other_class(name: str | None, target: Target) -> int:
    """The number of the class that means "none of these"."""
    return next(iter(numbered({} if name is None else {name: 1}, target.class_names)), NO_OTHER)


def learn_familiarity(
    validation: Validation,
    texts: Sequence[str],
    target: Target,
    folds: Folds,
    other: int,
    weights: tuple[Combiner, list[float]],
    members: Sequence[Member],
    vectors: Sequence[np.ndarray],
) -> Validation:
    """Learn what familiar texts look like, and calibrate the held-out probabilities by it."""
    # `vectors` are those of the members that read an encoder. One without weight is not kept.
    is_kept = weights[0].weights.any(axis=1)
    readers = [(m, kept) for m, kept in zip(members, is_kept, strict=True) if m.reads_vectors]
    place = next((place for place, (_, kept) in enumerate(readers) if kept), None)
    encoder, encoded = (
        ("", None) if place is None else (readers[place][0].representation, vectors[place])
    )

    labels = target.labels
    sample = _sample(texts, labels, other)
    sampled = [texts[row][: 2 * CHARACTERS] for row in sample.tolist()]
    length = ngram_length(sampled[:: len(sampled) // 200 + 1])
    counts, buckets = ngram_counts(sampled, length)

    def prototypes(among: np.ndarray) -> Arrays:
        rows = sample[among]
        arrays = prefixed("ngrams", learn_ngrams(counts[among], buckets, labels[rows], length))
        if encoded is not None:
            arrays |= prefixed("vectors", learn_vectors(encoded[rows], labels[rows]))
        return arrays | {"other": np.array([other])}

    rows, raw = validation.rows, validation.probabilities
    signals, known = np.empty((3 + bool(encoder), len(rows))), np.empty(len(rows))
    for fold in np.unique(folds.of_row[rows]).tolist():
        measure = Signals(prototypes(np.flatnonzero(np.isin(sample, folds.split(fold)[0]))))
        left = np.flatnonzero(folds.of_row[rows] == fold)
        for batch in batches([texts[row][: 2 * CHARACTERS] for row in rows[left].tolist()]):
            own, left = np.split(left, [len(batch)])
            own_vectors = None if encoded is None else encoded[rows[own]]
            signals[:, own], known[own] = measure(batch, raw[own], own_vectors)

    counted = validation.counted
    scale = _scale(signals[:, counted], known[counted], labels[rows[counted]] == other, other)
    some = np.flatnonzero(counted)[:: counted.sum() // 4096 + 1]
    scale = _most_cautious(scale, raw[some], labels[rows[some]], signals[:, some], known[some])
    probabilities, unfamiliar = np.empty_like(raw), 0
    for own in np.array_split(np.arange(len(rows)), len(rows) // 4096 + 1):
        probabilities[own], familiarity = scale.apply(raw[own], signals[:, own], known[own])
        unfamiliar += int((familiarity < UNFAMILIAR_BELOW).sum())
    arrays = prototypes(np.arange(len(sample))) | prefixed("scale", asdict(scale))
    arrays["encoder"] = np.frombuffer(encoder.encode(), np.uint8)
    validation = rescored(validation, probabilities, target)
    return replace(validation, familiarity=arrays, unfamiliar=unfamiliar)


def _sample(texts: Sequence[str], labels: np.ndarray, other: int) -> np.ndarray:
    """Large classes give up rows first."""
    size = np.mean([min(len(text), CHARACTERS) for text in texts[:: len(texts) // 1000 + 1]])
    sizes = np.bincount(labels)
    most = int(sizes.max())
    while most > _LEAST_SAMPLE and sizes.clip(max=most).sum() * size > _SAMPLE_CHARACTERS:
        most = most * 9 // 10
    rows = evenly(labels, most)
    return rows[labels[rows] != other]


def _scale(signals: np.ndarray, known: np.ndarray, is_other: np.ndarray, other: int) -> Scale:
    usual = ~is_other | is_other.all()
    spread = np.maximum(signals[:, usual].std(axis=1), _LEAST_SPREAD[: len(signals)])
    weights = _WEIGHTS[: len(signals)] / spread
    weights *= _STEEPNESS / max((weights @ signals[:, usual]).std(), 1)
    scores = weights @ signals
    if usual.all():
        # A new text falls below the k-th lowest of n others k times in n + 1.
        threshold = np.sort(scores)[max(int(UNFAMILIAR_SHARE * (len(scores) + 1)), 1) - 1] - 1e-6
    else:
        threshold = _best_split(scores, is_other)
    least_known = max(np.quantile(known[usual], _SHORT_SHARE), 1)
    least_likeness = max(np.quantile(signals[0, usual], _FAR_SHARE), 1e-6)
    numbers = threshold, least_known, least_likeness, 0.0, 1 / (len(scores) + 2), other
    return Scale(weights, *(np.array([number]) for number in numbers))


def _most_cautious(
    scale: Scale, raw: np.ndarray, labels: np.ndarray, signals: np.ndarray, known: np.ndarray
) -> Scale:
    """Held-out rows cannot show what caution gains on strange texts, only what it costs them."""
    scales = [replace(scale, caution=np.array([caution])) for caution in _CAUTIONS]
    shares = (tempered(raw, own.sharpness(signals, known)) for own in scales)
    losses = np.array([-np.log(p[np.arange(len(p)), labels].clip(1e-4)).sum() for p in shares])
    return scales[np.argmax(losses <= 1.01 * losses.min())]


def _best_split(scores: np.ndarray, is_other: np.ndarray) -> float:
    """The threshold with the best F1 for finding the texts of no class."""
    order = np.argsort(scores)
    f1 = is_other[order].cumsum() / (np.arange(1, len(scores) + 1) + is_other.sum())
    last = f1.argmax()
    return float(scores[order][last : last + 2].mean())
