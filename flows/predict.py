"""The `predict` flow.

copy the model -> label (a task for each shard) -> write the rows with their labels -> check drift
"""

from collections.abc import Iterator
from typing import Any

from prefect import flow

from flows.reporting import artifacts, events
from flows.reporting.summary import data_name, summarise_run
from flows.runtime.parameters import takes_fields_of
from flows.runtime.runner import FlowRunner
from tasks.predict import copy_model, label_shard
from tasks.wording import words_errors_for_reader
from wec.evaluation.drift import Tally, drift
from wec.evaluation.new_topic import WordTally
from wec.model.file import file_digest, read_model
from wec.model.model import Model
from wec.prediction.labelling import Labeller
from wec.prediction.rows import label_rows
from wec.prediction.rule import Predictions
from wec.prediction.shards import Replay, text_shards
from wec.settings.batch_run import BatchRun
from wec.store.store import Store
from wec.training.runner import Given, Step
from wec.versions.references import describe, resolve


@flow(
    name="predict",
    persist_result=False,
    validate_parameters=False,
    on_failure=[events.emit_failure],
    on_crashed=[events.emit_failure],
)
@takes_fields_of(BatchRun, "model", "data", "out")
@words_errors_for_reader
def predict(model: str, data: list[str] | str, out: str, **parameters: Any) -> dict[str, Any]:
    """Label large files in shards, and report drift from the training data."""
    run = BatchRun.of({"model": model, "data": data, "out": str(out), **parameters})
    uri = resolve(run.model, run.store)  # once, so that one version labels every row
    out = run.check(uri)
    with FlowRunner(Store.open(run.store), run.cluster) as runner:
        return runner.complete(lambda: _predict(runner, run, uri, out))


def _predict(runner: FlowRunner, run: BatchRun, uri: str, out: str) -> dict[str, Any]:
    model = read_model(uri)
    labeller = Labeller(model)
    how: dict[str, Any] = {"scores": run.scores, "saved_rule": run.saved_rule}
    rule = labeller.rule(run, **how)
    how["options"] = run.rule_options
    copy = Step(copy_model, "copy the model", in_process=True, uri=uri, content=file_digest(uri))
    steps: list[Step[dict[str, Any]]] = []
    for texts in text_shards(run.data, run.reading, model.columns, run.shard_rows):
        shard = runner.put(Given(texts))
        title = f"label shard {len(steps) + 1}"
        steps.append(Step(label_shard, title, model=copy, texts=shard, **how))
        runner.start(steps[-1])
    runner.run()

    tally, words, rows = Tally.of([], [], len(model.classes)), WordTally(), 0

    def labelled() -> Iterator[tuple[list[int], Predictions]]:
        nonlocal tally, words, rows
        for shard in map(runner.result, steps):
            tally += shard["tally"]
            words += shard["words"]
            rows += len(shard["checksums"])
            yield shard["checksums"], shard["columns"]

    replay = Replay(labeller.label([""], rule), labelled())
    examples = {"prediction": model.classes[0]}
    out, notes = run.write(
        out,
        lambda to: label_rows(run.data, to, replay, run.reading, model.columns, examples=examples),
    )
    notes += rule.describe(model.class_names)
    moved = _report_drift(run, model, tally, words, notes)
    version = describe(run.model, uri, run.store)
    title = f"{version} labelled {data_name(run.data)}{', which has drifted' if moved else ''}"
    summarise_run(title, [f"Model: {version}", f"Labelled {rows:,} rows: {out}", *moved], notes)
    return {"out": out, "model": uri, "rows": rows, "drift": moved, "notes": notes}


def _report_drift(
    run: BatchRun, model: Model, now: Tally, words: WordTally, notes: list[str]
) -> list[str]:
    if not now.rows:
        return []
    if "tally" not in model.training:
        notes.append("Drift is not checked, as this model has no record of its own. Retrain it.")
        return []
    training = Tally(**model.training["tally"])
    unfamiliar = "(unfamiliar)", training.unfamiliar_share, now.unfamiliar_share
    artifacts.show_table(
        "class-shares",
        f"Predictions for {now.rows:,} rows, beside those out of fold",
        ["class", "training", "now"],
        [
            *zip(model.class_names, training.shares, now.shares, strict=True),
            ("(mean confidence)", training.mean_confidence, now.mean_confidence),
            *[unfamiliar] * bool(model.familiarity),
        ],
    )
    if now.unfamiliar:
        notes.append(f"Unfamiliar texts: {unfamiliar[2]:.1%}, and {unfamiliar[1]:.1%} in training.")
    topic = words.topic(now.unfamiliar, now.rows - now.unfamiliar)
    moved = drift(training, now, model.class_names, topic)
    title = "The predictions have drifted" if moved else "No drift"
    artifacts.show_text("drift", title, moved or ["The predictions look like those in training."])
    if moved:
        events.emit("data.drifted", run.model, " ".join(moved))
    return moved
