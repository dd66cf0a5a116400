"""Estimates what a member will cost, by rehearsing it on a sample."""

import time
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np

from wec.ensemble.members import Member
from wec.learners.context import Trial, current_context
from wec.target.target import Target
from wec.training.planning import deep_parts

_DEEP_ROWS = 4000
_FIRST_ROWS = 100
_ENOUGH_SECONDS = 0.5
_BYTES_A_SECOND = 40e6  # a model is written, checked and read several times over


@dataclass(frozen=True)
class Cost:
    """In seconds, for all training texts."""

    features: float = 0.0
    fit: float = 0.0  # once, on all rows
    predict: float = 0.0
    save: float = 0.0


def estimate(member: Member, texts: Sequence[str], target: Target) -> Cost:
    """Time a member on a sample, where it would run."""
    labels = target.labels
    if member.is_deep:
        for _, part in deep_parts(member):
            part.fetch()
        return _rehearse(member, texts, labels, _DEEP_ROWS)
    # Two sizes tell the cost of a row from that of starting.
    rows = _FIRST_ROWS
    _rehearse(member, texts, labels, 0)  # loads the libraries
    larger = np.array(astuple(_rehearse(member, texts, labels, rows)))
    smaller = larger
    while rows < len(texts) / 16 and (smaller is larger or larger.sum() < _ENOUGH_SECONDS):
        rows *= 4
        smaller, larger = larger, np.array(astuple(_rehearse(member, texts, labels, rows)))
    if smaller is larger:
        return Cost(*(larger * max(1, len(texts) / rows)).tolist())
    each_row = np.maximum(larger - smaller, larger / 4) / (rows - rows / 4)
    return Cost(*(larger + each_row * (len(texts) - rows)).tolist())


def _rehearse(member: Member, texts: Sequence[str], labels: np.ndarray, size: int) -> Cost:
    """The cost on a sample, but with a deep member's long loops scaled to all texts."""
    random = np.random.default_rng(0)
    one_a_class = np.unique(labels, return_index=True)[1]
    rows = np.union1d(random.permutation(len(texts))[: max(size, 20)], one_a_class)
    sample, scale = [texts[row] for row in rows.tolist()], len(texts) / len(rows)

    def timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
        trial, start = Trial(), time.perf_counter()
        result = replace(current_context(), trial=trial, checkpoint=None).run(work, *arguments)
        return result, time.perf_counter() - start - trial.spent + trial.projected * scale

    (fitted, features), making = timed(member.featuriser.fit, sample)
    if member.reads_vectors:  # of which the trial has filled in only a few
        features = random.standard_normal(features.shape, np.float32)
    arrays, fitting = timed(member.fit, features, labels[rows], 0)
    _, scoring = timed(lambda: member.load(arrays)(features))
    if member.reads_vectors:
        fitting *= scale
    size = sum(array.nbytes for array in [*fitted.values(), *arrays.values()])
    return Cost(making, fitting, scoring, size / _BYTES_A_SECOND)
