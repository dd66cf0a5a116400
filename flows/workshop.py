"""Starts the steps of each member: its representation, its folds and its fit on all rows."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flows.embedding import Embedding
from flows.inputs import files
from flows.runtime.runner import Job, Runner, address_of
from flows.sharding import shard_rows, start_sharded
from flows.unkeyed import unkeyed
from tasks.features import features
from tasks.fit import fit_all, fit_fold
from tasks.folds import folds, read_folds
from tasks.ingest import ingest_test
from tasks.planning import estimate
from tasks.provenance import part_digest
from tasks.step import Step
from wec.ensemble.members import Member
from wec.features.ngrams import NGrams
from wec.learners.context import OutOfTimeError, cores
from wec.settings.run import Run
from wec.training.costs import Cost
from wec.training.planning import fold_count


@dataclass(frozen=True)
class Represented:
    fitted: Job  # what the model file needs
    matrix: Job
    jobs: list[Job]


@dataclass(frozen=True)
class Fits:
    folds: Job
    held_out: list[Job]
    on_all_rows: Job


class OnCluster:
    """The `Workshop` of a flow. Asked twice for the same thing, it starts it once."""

    def __init__(self, runner: Runner, run: Run, corpus: Job, info: dict[str, Any]) -> None:
        self._runner, self._run, self._corpus = runner, run, corpus
        self._texts, self._digests = info["texts"], info["digests"]
        self._folds: dict[int, tuple[Job, int]] = {}
        self._represented: dict[str, Represented] = {}
        self._fits: dict[Member, Fits] = {}
        self._shards = shard_rows(self._texts)
        self.rows = len(self._texts)
        self.workers = 1 if run.cluster else cores()

    def folds(self, count: int) -> Job:
        if count not in self._folds:
            parts = ("texts", "labels", "groups", "times")
            job = self._runner.start(
                folds,
                "folds" if count == self._run.folds else f"{count} folds",
                here=True,
                corpus=self._corpus.only(*(self._digests[part] for part in parts)),
                count=count,
                seed=self._run.seed,
            )
            self._folds[count] = job, read_folds(self._runner.store, job.address)[0].count
        return self._folds[count][0]

    def represent(self, member: Member, deadline: float = math.inf) -> Represented:
        name = member.representation
        if name not in self._represented:
            if member.reads_vectors:
                weights, shards, matrix = self._embedding(member).start(self._until(deadline))
                self._represented[name] = Represented(weights, matrix, [weights, *shards, matrix])
            elif isinstance(member.featuriser, NGrams) and len(self._shards) > 1:
                inputs = self._feature_inputs(member, deadline)
                jobs = start_sharded(self._runner, self._shards, inputs)
                self._represented[name] = Represented(*jobs)
            else:
                job = self._runner.start(
                    features,
                    f"features {name}",
                    gpu=name == "lm",
                    **self._feature_inputs(member, deadline),
                )
                self._represented[name] = Represented(job, job, [job])
        return self._represented[name]

    def fit(self, member: Member, deadline: float = math.inf) -> Fits:
        if member not in self._fits:
            matrix = self.represent(member, deadline).matrix
            *held_out, on_all_rows = (
                self._runner.start(step, title, gpu=member.reads_texts, **inputs)
                for step, title, inputs in self._fit_steps(member, matrix, deadline)
            )
            split = self.folds(fold_count(member, self._run))
            self._fits[member] = Fits(split, held_out, on_all_rows)
        return self._fits[member]

    def complete(self, member: Member, deadline: float) -> None:
        fits = self.fit(member, deadline)
        jobs = [*self.represent(member).jobs, *fits.held_out, fits.on_all_rows]
        late = None
        while True:  # until each job has ended, so that no failure is left for a later wait
            try:
                self._runner.wait(*jobs)
                break
            except OutOfTimeError as error:
                late = error
        if late:
            if not self._runner.store.has(self.represent(member).matrix.address):
                del self._represented[member.representation]
            raise late

    def cost(self, member: Member, deadline: float) -> Cost:
        steps = self._fit_steps(member, self._corpus, deadline)
        if all(self._runner.store.has(address_of(step, **inputs)) for step, _, inputs in steps):
            return Cost()
        if time.time() > deadline:
            raise OutOfTimeError
        inputs = self.about(member)
        # A timing holds for one machine at one moment, so it is never taken from the cache.
        inputs.update(code=str(time.time()), deadline=self._until(deadline))
        job = self._runner.start(estimate, f"estimate {member}", gpu=member.is_deep, **inputs)
        self._runner.wait(job)
        return Cost(**self._runner.store.read(job.address).info)

    def features_left(self, member: Member) -> float:
        if member.reads_vectors:
            return self._embedding(member).share_left
        if member.representation in self._represented:
            return 0.0
        return float(not self._runner.store.has(self._feature_key(member)))

    @cached_property
    def test_share(self) -> float:
        if not self._run.test:
            return 0.0
        own = files(self._run.test, self._run)
        job = self._runner.start(ingest_test, "ingest test", here=True, corpus=self._corpus, **own)
        batches = self._runner.store.read(job.address).info["batches"]
        size = sum(len(text) for texts, _ in batches for text in texts)
        return size / max(1, sum(map(len, self._texts)))

    def about(self, member: Member) -> dict[str, Any]:
        """The inputs of a step that looks at a member and the texts."""
        return {
            "code": " ".join(map(part_digest, member.parts.values())),
            "member": str(member),
            "options": member.options,
            "corpus": self._corpus.only(self._digests["texts"]),
        }

    def _fit_steps(
        self, member: Member, matrix: Job, deadline: float
    ) -> Iterator[tuple[Step, str, dict[str, Any]]]:
        count = fold_count(member, self._run)
        split = self.folds(count)
        own = {
            "code": part_digest(member.parts[member.learner]),
            "member": str(member),
            "options": member.options,
            "features": matrix.only(self._feature_key(member)),
            "seed": self._run.seed,
            "deadline": self._until(deadline),
        }
        for fold in range(self._folds[count][1]):
            yield fit_fold, f"fit {member} fold {fold + 1}", own | {"folds": split, "fold": fold}
        labelled = split.only(self._digests["labels"])
        yield fit_all, f"fit {member} on all rows", own | {"folds": labelled}

    def _feature_inputs(self, member: Member, deadline: float) -> dict[str, Any]:
        return {
            "code": part_digest(member.featuriser),
            "corpus": self._corpus.only(self._digests["texts"]),
            "representation": member.representation,
            "options": member.options.get(member.representation, {}),
            "deadline": self._until(deadline),
        }

    def _feature_key(self, member: Member) -> str:
        """What decides the matrix. For vectors, that is not which shards they came in."""
        if member.reads_vectors:
            return self._embedding(member).key + self._digests["texts"]
        return address_of(features, **self._feature_inputs(member, math.inf))

    def _embedding(self, member: Member) -> Embedding:
        return Embedding(self._runner, member, self._corpus, self._texts)

    def _until(self, deadline: float) -> Job:
        return unkeyed(None if deadline == math.inf else deadline, self._corpus)
