"""Tells how long a run will take, and keeps it within its time limit."""

import math
import sys
import time
from dataclasses import dataclass

import numpy as np

from wec.ensemble.members import Member
from wec.learners.context import OutOfTimeError
from wec.settings.method import Settings
from wec.store.bundle import Arrays
from wec.target.target import Target
from wec.training.costs import estimate
from wec.training.representing import FeatureSteps
from wec.training.runner import Given, Runner, Step

_FALLBACK = "svm:words"
_SLOW = ("rf", "xgb", "tree", "knn")
_MANY_ROWS = 50_000  # from which those take minutes
_LONG_SECONDS = 60
_LEAST_DEEP_SECONDS = 15  # torch's import and a model's loading cannot be interrupted
_RESERVED_SHARE = 0.05  # of the limit, for the weight search


@dataclass(frozen=True)
class Workload:
    """Each member's steps, and what they cost."""

    runner: Runner
    texts: Given[list[str]]
    target: Given[Target]
    features: dict[str, FeatureSteps]
    held_out: dict[Member, list[Step[np.ndarray]]]
    fitted: dict[Member, Step[Arrays]]
    test_share: float

    @property
    def started(self) -> float:
        return self.runner.started

    @property
    def rows(self) -> int:
        return len(self.texts.value)

    def seconds(self, member: Member, deadline: float) -> tuple[float, float]:
        """The time that fitting needs, and the time to keep for saving and for the test files."""
        runner, folds = self.runner, self.held_out[member]
        if runner.has(self.fitted[member]) and all(map(runner.has, folds)):
            return 0.0, 0.0
        if time.time() > deadline:
            raise OutOfTimeError
        # A timing holds for one machine at one moment, so it is never taken from the cache.
        trial = Step(
            estimate,
            f"estimate {member}",
            key=[str(member), time.time()],
            gpu=member.is_deep,
            member=member,
            texts=self.texts,
            target=self.target,
        )
        runner.run(trial, deadline=deadline)
        cost, features = runner.result(trial), self.features[member.representation]
        making = 0 if runner.has(features.matrix) else cost.features * features.new_share
        # A network takes all cores for itself. The fits together read each row once for each fold.
        fitting = cost.fit * max(1, len(folds) / (1 if member.reads_texts else runner.workers))
        testing = (0 if member.reads_texts else cost.features) + cost.predict
        return making + fitting + cost.predict, cost.save + testing * self.test_share

    def complete(self, member: Member, deadline: float) -> None:
        features = self.features[member.representation]
        steps = features.arrays, features.matrix, *self.held_out[member], self.fitted[member]
        self.runner.run(*steps, deadline=deadline)


def with_fallback(members: list[Member], settings: Settings, notes: list[str]) -> list[Member]:
    if settings.time_limit is None or not all(map(_rank, members)):
        return members
    notes.append(f"Added {_FALLBACK}, so that there is a model whatever the time allows.")
    return [Member.named(_FALLBACK), *members]


def within_time_limit(
    members: list[Member], settings: Settings, workload: Workload, notes: list[str]
) -> list[Member]:
    """The members that make the model. Under a time limit, this fits them to find that out."""
    if settings.time_limit is None:
        costly = [m for m in members if m.is_deep or (_rank(m) and workload.rows >= _MANY_ROWS)]
        _announce({member: workload.seconds(member, math.inf)[0] for member in costly})
        return members
    limit, began = float(settings.time_limit), time.time()
    first, *others = sorted(members, key=_rank)
    workload.complete(first, math.inf)
    deadline = workload.started + limit * (1 - _RESERVED_SHARE) - (time.time() - began) / 2
    skipped: dict[Member, str] = {}
    for member in others:
        try:
            is_late = member.is_deep and deadline - time.time() < _LEAST_DEEP_SECONDS
            # When it is too late, only a member that is all cached gets past this.
            needed, afterwards = workload.seconds(member, -math.inf if is_late else deadline)
            if needed and time.time() + needed + afterwards > deadline:
                skipped[member] = f"needs about {_duration(needed + afterwards)}"
                continue
            _announce({member: needed})
            workload.complete(member, deadline - afterwards)
            deadline -= afterwards
        except OutOfTimeError:
            skipped[member] = "out of time"
    if skipped:
        listed = ", ".join(f"{member} ({reason})" for member, reason in skipped.items())
        notes.append(f"The time limit of {_duration(limit)} skipped {listed}.")
    return [member for member in members if member not in skipped]


def _rank(member: Member) -> int:
    """Cheapest first: linear learners, the other classic ones, frozen encoders, networks."""
    return 3 if member.reads_texts else 2 if member.is_deep else int(member.learner in _SLOW)


def _announce(seconds: dict[Member, float]) -> None:
    if sum(seconds.values()) >= _LONG_SECONDS:
        listed = ", ".join(f"{member} {_duration(own)}" for member, own in seconds.items() if own)
        total = _duration(sum(seconds.values()))
        print(f"Estimated time: about {total} ({listed}).", file=sys.stderr, flush=True)


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
