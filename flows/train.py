"""The `train` flow.

ingest -> features (a task for each representation) -> fit (for each member and fold, and on all
rows) -> assemble the support matrix -> search the weights -> validate -> publish -> evaluate,
and for a named model -> compare with the current version -> write the files -> promote
"""

from datetime import date
from pathlib import PurePath
from typing import Any

from prefect import flow

from flows.reporting.delivery import deliver, show_run
from flows.reporting.events import emit_failure
from flows.reporting.summary import data_name, summarise_training
from flows.runtime.parameters import takes_fields_of
from flows.runtime.runner import FlowRunner
from flows.versioning.promotion import PromotionCheck, keep_version
from tasks.ingest import ingest_step, ingest_test_step
from tasks.keys import address_of
from tasks.wording import words_errors_for_reader
from wec.errors import InputError
from wec.evaluation.notes import overlap_notes
from wec.evaluation.scores import score_test
from wec.prediction.promises import find_rule, unmet_promise
from wec.settings.run import Run
from wec.store.store import Store
from wec.training.pipeline import pipeline
from wec.training.preflight import check_run
from wec.training.runner import Step
from wec.versions.references import written_on


@flow(
    name="train",
    persist_result=False,
    validate_parameters=False,
    on_failure=[emit_failure],
    on_crashed=[emit_failure],
)
@takes_fields_of(Run, "data")
@words_errors_for_reader
def train(data: list[str] | str, **parameters: Any) -> dict[str, Any]:
    """Train a weighted ensemble of text classifiers on labelled files."""
    given = {"data": data, **parameters}
    run = Run.of(given)
    check_run(run)
    with FlowRunner(Store.open(run.store), run.cluster) as runner:
        check = PromotionCheck.begin(runner.store, run, given) if run.name else None
        result = runner.complete(lambda: _train(runner, run, check))
    summarise_training(run, result)
    return result


def _train(runner: FlowRunner, run: Run, check: PromotionCheck | None) -> dict[str, Any]:
    source = ingest_step(run.data, run.reading)
    test = ingest_test_step(run.test, run.reading, source) if run.test else None
    corpus = runner.result(source)
    test_share = runner.result(test).size / max(corpus.size, 1) if test else 0.0

    training = pipeline(runner, source, run, test_share)
    model = runner.result(training.model)
    result = {
        "stored_model": runner.store.uri(address_of(training.model)),
        "rows": len(corpus.texts),
        "classes": model.classes,
        "members": list(model.members),
        "validation": model.training["scores"],
        "notes": (notes := list(model.training["notes"])),
    }
    if unmet := unmet_promise(model):
        if not check:
            raise InputError(f"{unmet} No model was written. The fits are cached for the next run.")
    else:
        notes += find_rule(model, run).describe(model.class_names)
    if test:
        scores = runner.result(Step(score_test, "evaluate", model=training.model, test=test))
        result |= {"test": scores, "accuracy": scores["accuracy"], "macro_f1": scores["macro_f1"]}
        notes += [f"Test: {note}" for note in runner.result(test).notes if note not in notes]
        notes += overlap_notes(scores)
    show_run(model, result, corpus, runner.result(training.validation))

    def write_files(out: str | None) -> None:
        day: date | None
        if check:
            version = check.history.version(result["version"])
            name, day = f"{run.name}@{version.number}", version.day
        else:
            name = PurePath(out).name if out else f"Model of {data_name(run.data)}"
            day = written_on(result["stored_model"])
        result.update(deliver(model, result, out, name, day))

    if check:
        keep_version(runner, run, check, source, test, training, result, write_files, unmet)
    else:
        write_files(run.out)
    return result
