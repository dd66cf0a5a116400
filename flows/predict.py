"""The `predict` flow.

copy the model -> label (a task for each shard) -> write the rows with their labels -> check drift
"""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from prefect import flow, get_run_logger

from flows import artifacts, events
from flows.parameters import takes_fields_of
from flows.runner import Job, Runner
from tasks.provenance import digest
from tasks.scoring import copy_model, label_shard
from wec.bundle import Bundle
from wec.data.predictions import label_rows
from wec.model import Model
from wec.model_file import file_digest, read_model
from wec.references import resolve
from wec.run import Scoring
from wec.shards import Replay, Table, text_shards
from wec.store import ARTIFACTS, Store
from wec.trust.labelling import Labeller
from wec.versions.drift import Tally, drift


@flow(
    name="predict",
    persist_result=False,
    validate_parameters=False,
    on_failure=[events.emit_failure],
    on_crashed=[events.emit_failure],
)
@takes_fields_of(Scoring, "model", "data", "out")
def predict(model: str, data: list[str] | str, out: str, **parameters: Any) -> dict[str, Any]:
    """Label large files in shards, and report drift from the training data."""
    out = str(out).replace("{date}", f"{datetime.now(UTC):%Y-%m-%d}")
    run = Scoring.of({"model": model, "data": data, "out": out, **parameters})
    run.check()
    with Runner(Store.open(run.store), run.cluster) as runner:
        uri = resolve(run.model, run.store)  # once, so that one version labels every row
        result = runner.repairing(lambda: _predict(runner, run, uri))
    return result | {"tasks_run": len(runner.ran), "tasks_cached": len(runner.cached)}


def _predict(runner: Runner, run: Scoring, uri: str) -> dict[str, Any]:
    store, model = runner.store, read_model(uri)
    copy = runner.start(copy_model, "copy the model", here=True, uri=uri, content=file_digest(uri))
    jobs: list[Job] = []
    for texts in text_shards(run.data, run.reading, model.columns, run.shard_rows):
        shard = f"{ARTIFACTS}/shard/{digest(texts)}"
        if not store.has(shard):
            store.write(shard, Bundle({"texts": texts}))
        title = f"label shard {len(jobs) + 1}"
        jobs.append(runner.start(label_shard, title, model=copy, shard=shard))
    runner.wait()

    tally = Tally.of([], [], len(model.classes))

    def labelled() -> Iterator[tuple[list[int], Table]]:
        nonlocal tally
        for job in jobs:
            info = store.read(job.address).info
            tally += Tally(**info["tally"])
            yield info["checksums"], info["columns"]

    replay = Replay(Labeller(model).label([""]), labelled())
    notes = label_rows(run.data, run.out, replay, run.reading, model.columns, protected=[uri])
    moved = _report_drift(run, model, tally, notes)
    return {"out": run.out, "model": uri, "rows": tally.rows, "drift": moved, "notes": notes}


def _report_drift(run: Scoring, model: Model, now: Tally, notes: list[str]) -> list[str]:
    if not now.rows:
        return []
    if "tally" not in model.training:
        notes.append("Drift is not checked, as this model was not made by `wec train`.")
        return []
    training = Tally(**model.training["tally"])
    artifacts.show_table(
        "class-shares",
        f"Predictions for {now.rows:,} rows, beside those out of fold",
        ["class", "training", "now"],
        [
            *zip(model.class_names, training.shares, now.shares, strict=True),
            ("(mean confidence)", training.mean_confidence, now.mean_confidence),
        ],
    )
    moved = drift(training, now, model.class_names)
    title = "The predictions have drifted" if moved else "No drift"
    artifacts.show_text("drift", title, [*moved, f"Labelled rows: {run.out}"])
    if moved:
        get_run_logger().warning(" ".join(moved))
        events.emit("data.drifted", run.model, " ".join(moved))
    return moved
