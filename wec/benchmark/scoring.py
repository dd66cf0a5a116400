"""Scores on the test rows of one split."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wec.ensemble.members import Member
from wec.features.protocol import Features
from wec.target.metrics import Counts

METRICS = ("accuracy", "macro_f1")
WITH_RATES = "bagging_rs"  # the learner that is tried at each subspace rate

Score = dict[str, Any]  # a method, the metrics, and whatever else tells it from the others


@dataclass(frozen=True)
class TestRows:
    texts: list[str]
    labels: np.ndarray  # a class that training lacks has a number past the others
    classes: int

    @classmethod
    def of(cls, batches: Sequence[Sequence[list[str]]], classes: Sequence[str]) -> TestRows:
        number_of = {name: number for number, name in enumerate(classes)}
        texts, names = ([each for batch in batches for each in batch[part]] for part in (0, 1))
        labels = np.array([number_of.setdefault(name, len(number_of)) for name in names])
        return cls(texts, labels, len(number_of))

    def score(self, method: str, supports: np.ndarray) -> Score:
        counts = Counts.of(self.labels, supports.argmax(axis=1), self.classes)
        scores = counts.scores()
        return {"method": method} | {metric: scores[metric] for metric in METRICS}


def grid_scores(
    member: Member,
    sizes: Sequence[int],
    rates: Sequence[float],
    training: tuple[Features, np.ndarray],
    test_features: Features,
    test: TestRows,
    seed: int,
) -> Iterator[Score]:
    """One member at each feature size, and Bagging-RS also at each subspace rate."""
    for size in sizes:
        for rate in rates if member.learner == WITH_RATES else [None]:
            options = dict(member.options)
            if rate:
                options[WITH_RATES] = {**options.get(WITH_RATES, {}), "subspace": rate}
            own = replace(member, selected=size, options=options)
            supports = own.load(own.fit(*training, seed))(test_features)
            yield test.score(str(member), supports) | {"size": size, "rate": rate}
