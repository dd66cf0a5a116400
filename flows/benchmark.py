"""The `benchmark` flow. Up to the weights its steps are those of `train`, with the same cache.

for each set and split: features -> fit -> assemble -> search the weights -> score on the test rows
and for `bagging-rs`:   features -> each member's grid of feature sizes and rates, as one task
"""

from dataclasses import dataclass
from typing import Any

from prefect import flow

from flows.fitting import start_fitting
from flows.reporting import artifacts
from flows.runtime.parameters import takes_fields_of
from flows.runtime.runner import Job, Runner
from flows.splits import Split, start_splits, training_run
from flows.weighing import start_search
from flows.workshop import OnCluster
from tasks.benchmark import score_ensembles, score_grid
from tasks.provenance import part_digest
from wec.benchmark import bagging_paper, published, wec_paper
from wec.benchmark.data_set import DataSet
from wec.benchmark.document import REPORT, Document
from wec.benchmark.results import SetResults
from wec.benchmark.run import BenchmarkRun
from wec.benchmark.scoring import WITH_RATES
from wec.settings.method import Settings
from wec.store.store import Store
from wec.training.planning import plan_members


@dataclass(frozen=True)
class _Started:
    rows: int
    grids: list[Job]
    ensembles: Job


@flow(name="benchmark", persist_result=False, validate_parameters=False)
@takes_fields_of(BenchmarkRun, "paper")
def benchmark(paper: str, **parameters: Any) -> dict[str, Any]:
    """Run a paper's experiment, on its data sets or on your own."""
    run = BenchmarkRun.of({"paper": paper, **parameters})
    sets = run.check()
    run.folder.mkdir(parents=True, exist_ok=True)
    with Runner(Store.open(run.store), run.cluster) as runner:
        document = runner.repairing(lambda: _compare(runner, run, sets))
    document.write(run.folder)
    for table in document.tables:
        artifacts.show_table(table.name.replace("_", "-"), table.title, *table.grid())
    return {
        "report": str(run.folder / REPORT),
        "tables": {table.name: table.records() for table in document.tables},
        "summary": document.tables[0].grid(),
        "notes": document.notes,
        "tasks_run": len(runner.ran),
        "tasks_cached": len(runner.cached),
    }


def _compare(runner: Runner, run: BenchmarkRun, sets: list[DataSet]) -> Document:
    notes: list[str] = []
    started = {
        data.name: [
            _Started(
                len(split.info["texts"]),
                _start_grids(runner, run, data, split) if run.paper == "bagging-rs" else [],
                _start_ensembles(runner, run, data, split, notes),
            )
            for split in start_splits(runner, run, data, notes)
        ]
        for data in sets
    }
    runner.wait()
    results = [_results(runner.store, name, own) for name, own in started.items()]
    notes = list(dict.fromkeys(notes))
    own = published.SETS[run.paper]
    missing = [name for name in own if name not in started]
    if not run.sets and 0 < len(missing) < len(own):
        notes.append(f"Of the paper's sets, these were not found: {', '.join(missing)}.")
    if run.paper == "wec":
        return wec_paper.document(results, notes)
    return bagging_paper.document(results, notes, run.splits)


def _start_ensembles(
    runner: Runner, run: BenchmarkRun, data: DataSet, split: Split, notes: list[str]
) -> Job:
    features: dict[str, Job] = {}
    fitted: dict[str, Job] = {}
    ensembles = []
    for name, settings in run.ensembles.items():
        training = training_run(run, data, settings)
        fitting = start_fitting(runner, training, split.corpus, split.info)
        ensembles.append((name, list(fitting.fitted), start_search(runner, training, fitting)))
        features |= fitting.features
        fitted |= fitting.fitted
        notes += fitting.notes
    given: dict[str, Any] = {"features": features, "fitted": fitted, "ensembles": ensembles}
    given |= {"classes": split.info["classes"], "test": split.test}
    return runner.start(score_ensembles, f"score {split.title}", **given)


def _start_grids(runner: Runner, run: BenchmarkRun, data: DataSet, split: Split) -> list[Job]:
    settings = Settings.of({"members": list(map(str, run.methods)), "options": run.options})
    workshop = OnCluster(runner, training_run(run, data, settings), split.corpus, split.info)
    return [
        runner.start(
            score_grid,
            f"grid of {member} on {split.title}",
            code=part_digest(member.parts[member.learner]),
            member=str(member),
            options=member.options,
            sizes=sorted(set(run.sizes)),
            rates=sorted(set(run.rates)) if member.learner == WITH_RATES else [],
            representation=workshop.represent(member).fitted,
            features=workshop.represent(member).matrix,
            corpus=split.corpus,
            test=split.test,
            seed=run.seed,
        )
        for member in plan_members(settings, split.info["texts"])[0]
    ]


def _results(store: Store, name: str, started: list[_Started]) -> SetResults:
    splits = []
    for own in started:
        scored = store.read(own.ensembles.address).info
        grid = [score for job in own.grids for score in store.read(job.address).info["scores"]]
        # Beside a grid, the ensemble's own members would pass for methods of the paper.
        splits.append(grid + scored["scores"][-1:] if grid else scored["scores"])
    weights = store.read(started[0].ensembles.address).info["weights"]
    return SetResults(name, started[0].rows, splits, weights)
