"""A benchmark's data set as pairs of a training corpus and its test rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from flows.inputs import files, start_ingest
from flows.runtime.runner import Job, Runner
from tasks.benchmark import test_rows, training_rows
from tasks.folds import folds, read_folds
from tasks.ingest import ingest_test
from wec.benchmark.data_set import DataSet
from wec.benchmark.run import BenchmarkRun
from wec.settings.method import Settings
from wec.settings.run import Run

_MOST_FOLDS = 100  # that a column may name


@dataclass(frozen=True)
class Split:
    title: str
    corpus: Job
    info: dict[str, Any]
    test: Job


def training_run(benchmark: BenchmarkRun, data: DataSet, settings: Settings) -> Run:
    sources = data.train if benchmark.paper == "wec" else data.train + data.test
    places = {"data": sources, "store": benchmark.store, "cluster": benchmark.cluster}
    return Run.of(settings.method | data.reading.model_dump() | places)


def start_splits(
    runner: Runner, benchmark: BenchmarkRun, data: DataSet, notes: list[str]
) -> Iterator[Split]:
    """Adds to `notes` what the reader chose, merged or left out."""
    run = training_run(benchmark, data, Settings.of({}))
    corpus, info = start_ingest(runner, run)
    notes += [f"{data.name}: {note}" for note in info["notes"]]
    if benchmark.paper == "wec" and data.test:
        own = files(data.test, run)
        test = runner.start(ingest_test, "ingest test", here=True, corpus=corpus, **own)
        notes += [f"{data.name}: {note}" for note in runner.store.read(test.address).info["notes"]]
        yield Split(data.name, corpus, info, test)
        return
    count = _MOST_FOLDS if data.reading.group else benchmark.splits
    for repeat in range(1 if benchmark.paper == "wec" else benchmark.repeats):
        seed = benchmark.seed + repeat
        parts = runner.start(
            folds, f"split {data.name}", here=True, corpus=corpus, count=count, seed=seed
        )
        for fold in range(read_folds(runner.store, parts.address)[0].count):
            title = f"{data.name} {repeat + 1}.{fold + 1}"
            own = {"corpus": corpus, "folds": parts, "fold": fold}
            rows = runner.start(training_rows, f"training rows {title}", here=True, **own)
            test = runner.start(test_rows, f"test rows {title}", **own)
            yield Split(title, rows, runner.store.read(rows.address).info, test)
