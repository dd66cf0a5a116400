"""Fits members on this process's threads."""

import math
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Executor, Future, wait
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wec.data.folds import Folds, make_folds
from wec.ensemble.members import Member
from wec.features.protocol import Features
from wec.learners.context import FitContext
from wec.settings.method import Settings
from wec.store.bundle import Arrays
from wec.training.costs import Cost, estimate
from wec.training.planning import fold_count
from wec.training.refolding import refold


@dataclass
class InProcess:
    """The `Workshop` of the estimator. Asked twice for the same thing, it starts it once."""

    texts: Sequence[str]
    labels: np.ndarray
    groups: Sequence[Hashable] | None
    times: Sequence[float] | None
    settings: Settings
    pool: Executor
    workers: int
    test_share: float = 0.0
    _folds: dict[int, Folds] = field(default_factory=dict)
    _features: dict[str, Future[tuple[Arrays, Features]]] = field(default_factory=dict)
    _held_out: dict[Member, list[Future[np.ndarray]]] = field(default_factory=dict)
    _fitted: dict[Member, Future[Arrays]] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        return len(self.texts)

    def folds(self, count: int) -> Folds:
        if count not in self._folds:
            given = self.texts, self.labels, count, self.settings.seed, self.groups, self.times
            self._folds[count] = make_folds(*given)
        return self._folds[count]

    def represent(self, member: Member, deadline: float = math.inf) -> Future[Any]:
        if member.representation not in self._features:
            started = self._start(member.is_deep, deadline, member.featuriser.fit, self.texts)
            self._features[member.representation] = started
        return self._features[member.representation]

    def fit_folds(self, member: Member, deadline: float = math.inf) -> list[Future[np.ndarray]]:
        if member not in self._held_out:
            folds = self.folds(fold_count(member, self.settings))
            self._held_out[member] = [
                self._fit(member, deadline, member.held_out_logits, *folds.split(fold))
                for fold in range(folds.count)
            ]
        return self._held_out[member]

    def fit_all(self, member: Member, deadline: float = math.inf) -> Future[Arrays]:
        if member not in self._fitted:
            self._fitted[member] = self._fit(member, deadline, member.fit)
        return self._fitted[member]

    def take_held_out(self, member: Member) -> Sequence[np.ndarray]:
        """The member's logits by the run's folds. They are not kept here."""
        parts = [part.result() for part in self._held_out.pop(member)]
        own, common = fold_count(member, self.settings), self.settings.folds
        return refold(parts, self.folds(own), self.folds(common))

    def complete(self, member: Member, deadline: float) -> None:
        started: list[Future[Any]] = [*self.fit_folds(member, deadline)]
        for future in wait([*started, self.fit_all(member, deadline)]).done:
            future.result()

    def cost(self, member: Member, deadline: float) -> Cost:
        return FitContext(self.workers, deadline).run(estimate, member, self.texts, self.labels)

    def features_left(self, member: Member) -> float:
        return float(member.representation not in self._features)

    def _fit(
        self, member: Member, deadline: float, fit: Callable[..., Any], *rows: np.ndarray
    ) -> Future[Any]:
        _, matrix = self.represent(member, deadline).result()
        given = matrix, self.labels, *rows, self.settings.seed
        return self._start(member.reads_texts, deadline, fit, *given)

    def _start(
        self, in_torch: bool, deadline: float, work: Callable[..., Any], *given: Any
    ) -> Future[Any]:
        run = FitContext(self.workers, deadline).run
        if not in_torch:
            return self.pool.submit(run, work, *given)
        # torch has threads of its own, and on the caller's thread Ctrl-C can stop it.
        done: Future[Any] = Future()
        done.set_result(run(work, *given))
        return done
