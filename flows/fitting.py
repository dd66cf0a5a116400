"""From a corpus to the support matrix and the fitted members: lines 1 to 17 of Algorithm 1."""

import time
from dataclasses import dataclass
from typing import Any

import psutil
from prefect.context import FlowRunContext

from flows.runtime.runner import Job, Runner
from flows.workshop import OnCluster
from tasks.folds import read_folds
from tasks.planning import long_texts
from tasks.support import assemble
from wec.settings.run import Run
from wec.training.planning import check_memory, plan_members
from wec.training.time_limit import schedule

_START_SECONDS = 60


@dataclass(frozen=True)
class Fitting:
    support: Job
    features: dict[str, Job]  # by representation
    fitted: dict[str, Job]  # by member, in the order of the support matrix
    by_time: bool
    notes: list[str]


def start_fitting(runner: Runner, run: Run, corpus: Job, info: dict[str, Any]) -> Fitting:
    workshop = OnCluster(runner, run, corpus, info)
    split = workshop.folds(run.folds)
    planned, notes = plan_members(run, info["texts"])
    members, skipped = schedule(planned, run, workshop, _start_of_run())
    if not run.cluster:
        check_memory(workshop.rows, len(members), len(info["classes"]))
    features = {member.representation: workshop.represent(member).fitted for member in members}
    fits = {str(member): workshop.fit(member) for member in members}
    support = runner.start(
        assemble,
        "assemble",
        members=list(fits),
        held_out=[each.held_out for each in fits.values()],
        own_folds=[each.folds for each in fits.values()],
        folds=split,
    )
    for member in members:
        if member.is_deep:
            counted = runner.start(
                long_texts, f"count long texts {member}", here=True, **workshop.about(member)
            )
            notes += runner.store.read(counted.address).info["notes"]
    return Fitting(
        support,
        features,
        {name: each.on_all_rows for name, each in fits.items()},
        read_folds(runner.store, split.address)[0].by_time,
        list(dict.fromkeys(notes + skipped)),
    )


def _start_of_run() -> float:
    """A process that began just before the flow run was started for it, and counts too."""
    context = FlowRunContext.get()
    began = context.start_time.timestamp() if context else time.time()
    born = psutil.Process().create_time()
    return born if 0 < began - born < _START_SECONDS else began
