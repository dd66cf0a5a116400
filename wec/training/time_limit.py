"""Tells how long a run will take, and keeps it within its time limit."""

import math
import sys
import time
from collections.abc import Sequence
from typing import Protocol

from wec.ensemble.members import Member
from wec.learners.context import OutOfTimeError
from wec.settings.method import Settings
from wec.training.costs import Cost
from wec.training.planning import fold_count

_FALLBACK = "svm:words"
_SLOW = ("rf", "xgb", "tree", "knn")
_MANY_ROWS = 50_000  # from which those take minutes
_LONG_SECONDS = 60
_LEAST_DEEP_SECONDS = 15  # torch's import and a model's loading cannot be interrupted
_RESERVED_SHARE = 0.05  # of the limit, for the weight search


class Workshop(Protocol):
    """Where members are fitted: in this process, or on a cluster."""

    workers: int  # that run a member's folds side by side

    @property
    def rows(self) -> int: ...

    @property
    def test_share(self) -> float:
        """The test texts' size over the training texts'."""

    def cost(self, member: Member, deadline: float) -> Cost:
        """Of all the member's work, or nothing if that is cached."""

    def features_left(self, member: Member) -> float:
        """The share of the member's representation that is yet to be made."""

    def complete(self, member: Member, deadline: float) -> None:
        """Fit the member on its folds and on all rows, or raise OutOfTimeError."""


def schedule(
    members: Sequence[Member], settings: Settings, workshop: Workshop, started: float
) -> tuple[list[Member], list[str]]:
    """The members that make the model, and notes. Under a time limit this also fits them."""
    if settings.time_limit is not None:
        return _within_limit(members, settings, workshop, started)
    costly = [m for m in members if m.is_deep or (_rank(m) and workshop.rows >= _MANY_ROWS)]
    _announce({m: _seconds(m, workshop.cost(m, math.inf), settings, workshop) for m in costly})
    return list(members), []


def _within_limit(
    members: Sequence[Member], settings: Settings, workshop: Workshop, started: float
) -> tuple[list[Member], list[str]]:
    limit, notes = float(settings.time_limit or 0), []
    if all(map(_rank, members)):
        members = [Member.named(_FALLBACK), *members]
        notes.append(f"Added {_FALLBACK}, so that there is a model whatever the time allows.")
    first, *others = sorted(members, key=_rank)
    began = time.time()
    workshop.complete(first, math.inf)
    deadline = started + limit * (1 - _RESERVED_SHARE) - (time.time() - began) / 2
    skipped: dict[Member, str] = {}
    for member in others:
        try:
            if member.is_deep and deadline - time.time() < _LEAST_DEEP_SECONDS:
                cost = workshop.cost(member, -math.inf)  # raises, unless all is cached
            else:
                cost = workshop.cost(member, deadline)
            needed = _seconds(member, cost, settings, workshop)
            encoding = 0 if member.reads_texts else cost.features
            afterwards = cost.save + (encoding + cost.predict) * workshop.test_share
            if needed and time.time() + needed + afterwards > deadline:
                skipped[member] = f"needs about {_duration(needed + afterwards)}"
                continue
            _announce({member: needed})
            workshop.complete(member, deadline - afterwards)
            deadline -= afterwards
        except OutOfTimeError:
            skipped[member] = "out of time"
    if skipped:
        listed = ", ".join(f"{member} ({reason})" for member, reason in skipped.items())
        notes.append(f"The time limit of {_duration(limit)} skipped {listed}.")
    return [member for member in members if member not in skipped], notes


def _rank(member: Member) -> int:
    """Cheapest first: linear learners, the other classic ones, frozen encoders, networks."""
    return 3 if member.reads_texts else 2 if member.is_deep else int(member.learner in _SLOW)


def _seconds(member: Member, cost: Cost, settings: Settings, workshop: Workshop) -> float:
    # A network takes all cores for itself.
    workers = 1 if member.reads_texts else workshop.workers
    folds = fold_count(member, settings)
    making = cost.features * workshop.features_left(member)
    # The folds and the last fit together read each row `folds` times.
    return making + cost.fit * max(1, folds / workers) + cost.predict


def _announce(seconds: dict[Member, float]) -> None:
    if sum(seconds.values()) >= _LONG_SECONDS:
        listed = ", ".join(f"{member} {_duration(own)}" for member, own in seconds.items() if own)
        total = _duration(sum(seconds.values()))
        print(f"Estimated time: about {total} ({listed}).", file=sys.stderr, flush=True)


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
