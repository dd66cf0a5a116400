"""From a corpus to the support matrix and the fitted members: lines 1 to 17 of Algorithm 1."""

from dataclasses import dataclass
from typing import Any

from flows.runner import Job, Runner
from tasks.features import features
from tasks.fit import fit_all, fit_fold
from tasks.folds import folds, read_folds
from tasks.provenance import part_digest
from tasks.support import assemble
from wec.features.registry import REPRESENTATIONS
from wec.learners.registry import LEARNERS
from wec.members import Member
from wec.run import Run


@dataclass(frozen=True)
class Fitting:
    support: Job
    features: dict[str, Job]  # by representation
    fitted: dict[str, Job]  # by member, in the order of the support matrix
    by_time: bool
    notes: list[str]


def start_fitting(runner: Runner, run: Run, corpus: Job, info: dict[str, Any]) -> Fitting:
    store, start = runner.store, runner.start
    digests, seed = info["digests"], run.seed
    members = [Member.named(name) for name in run.members]
    rows = corpus.only(*(digests[part] for part in ("texts", "labels", "groups", "times")))
    split = start(folds, "folds", here=True, corpus=rows, count=run.folds, seed=seed)
    made, _ = read_folds(store, split.address)
    matrices = {
        name: start(
            features,
            f"features {name}",
            code=part_digest(REPRESENTATIONS.get(name)),
            corpus=corpus.only(digests["texts"]),
            representation=name,
        )
        for name in dict.fromkeys(member.representation for member in members)
    }

    held_out: list[list[Job]] = []
    fitted: dict[str, Job] = {}
    for member in members:
        own: dict[str, Any] = {
            "code": part_digest(LEARNERS.get(member.learner)),
            "member": str(member),
            "features": matrices[member.representation],
            "seed": seed,
        }
        held_out.append(
            [
                start(fit_fold, f"fit {member} fold {fold + 1}", folds=split, fold=fold, **own)
                for fold in range(made.count)
            ]
        )
        labelled = split.only(digests["labels"])
        fitted[str(member)] = start(fit_all, f"fit {member} on all rows", folds=labelled, **own)

    support = start(assemble, "assemble", members=run.members, held_out=held_out, folds=split)
    return Fitting(support, matrices, fitted, made.by_time, [])
