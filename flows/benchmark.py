"""The `benchmark` flow. Up to the weights its steps are those of `train`, with the same cache.

for each set and split: features -> fit -> assemble -> search the weights -> score on the test rows
and for `bagging-rs`:   features -> each member's grid of feature sizes and rates, as one task
"""

from typing import Any

from prefect import flow

from flows.reporting import artifacts
from flows.runtime.parameters import takes_fields_of
from flows.runtime.runner import FlowRunner
from tasks.ingest import ingest_step, ingest_test_step
from wec.benchmark.data_set import DataSet
from wec.benchmark.document import REPORT
from wec.benchmark.experiment import Split, cross_validation, experiment
from wec.benchmark.run import BenchmarkRun
from wec.data.near_copies import NEW, Fingerprints
from wec.store.store import Store


@flow(name="benchmark", persist_result=False, validate_parameters=False)
@takes_fields_of(BenchmarkRun, "paper")
def benchmark(paper: str, **parameters: Any) -> dict[str, Any]:
    """Run a paper's experiment, on its data sets or on your own."""
    run = BenchmarkRun.of({"paper": paper, **parameters})
    sets = run.check()
    run.folder.mkdir(parents=True, exist_ok=True)
    with FlowRunner(Store.open(run.store), run.cluster) as runner:
        return runner.complete(lambda: _benchmark(runner, run, sets))


def _benchmark(runner: FlowRunner, run: BenchmarkRun, sets: list[DataSet]) -> dict[str, Any]:
    notes: list[str] = []
    splits = {data.name: _splits(runner, run, data, notes) for data in sets}
    document = experiment(runner, run, splits, notes)
    document.write(run.folder)
    for table in document.tables:
        artifacts.show_table(table.name.replace("_", "-"), table.title, *table.grid())
    return {
        "report": str(run.folder / REPORT),
        "tables": {table.name: table.records() for table in document.tables},
        "summary": document.tables[0].grid(),
        "notes": document.notes,
    }


def _splits(runner: FlowRunner, run: BenchmarkRun, data: DataSet, notes: list[str]) -> list[Split]:
    """Adds to `notes` what the reader chose, merged or left out."""
    corpus = ingest_step(data.train if run.paper == "wec" else data.train + data.test, data.reading)
    notes += [f"{data.name}: {note}" for note in runner.result(corpus).notes]
    if run.paper != "wec" or not data.test:
        return list(cross_validation(runner, run, data, corpus))
    test = ingest_test_step(data.test, data.reading, corpus)
    training, tested = runner.result(corpus), runner.result(test)
    notes += [f"{data.name}: {note}" for note in tested.notes]
    if copies := (Fingerprints.of(training.texts, training.labels).find(tested.texts) != NEW).sum():
        notes.append(
            f"{data.name}: {copies:,} of {len(tested.texts):,} test rows are copies or near-copies "
            "of training texts. They are scored too, as in the paper."
        )
    return [Split(data.name, corpus, test)]
