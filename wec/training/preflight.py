"""Checks that cost little, made before a run starts anything."""

from wec.data import limits
from wec.data.destination import check_replaceable
from wec.data.sources import files_of, find_sources
from wec.settings.run import Run
from wec.training.planning import plan_members


def check_run(run: Run) -> None:
    sources = find_sources([*run.data, *run.test], limits.MAX_TRAINING_BYTES)
    if run.out:
        check_replaceable(run.out, files_of(sources), [run.label_map] if run.label_map else [])
    members, _ = plan_members(run)  # fails without the deep extra, or on a wrong model name
    for member in members:
        member.check_savable()
