"""The `train` flow.

ingest -> features (a task for each representation) -> fit (for each member and fold, and on all
rows) -> assemble the support matrix -> search the weights -> validate -> publish -> evaluate,
and for a named model -> compare with the current version -> promote
"""

from typing import Any

from prefect import flow

from flows.fitting import start_fitting
from flows.inputs import files, start_ingest
from flows.promotion import PromotionCheck, Trained, keep_version
from flows.reporting.delivery import deliver, show_run
from flows.reporting.events import emit_failure
from flows.runtime.parameters import takes_fields_of
from flows.runtime.runner import Runner
from flows.weighing import start_search, start_validation
from tasks.ingest import ingest_test
from tasks.publish import evaluate, publish
from wec.model.file import from_bundle
from wec.settings.run import Run
from wec.store.store import Store
from wec.training.preflight import check_run


@flow(
    name="train",
    persist_result=False,
    validate_parameters=False,
    on_failure=[emit_failure],
    on_crashed=[emit_failure],
)
@takes_fields_of(Run, "data")
def train(data: list[str] | str, **parameters: Any) -> dict[str, Any]:
    """Train a weighted ensemble of text classifiers on labelled files."""
    given = {"data": data, **parameters}
    run = Run.of(given)
    check_run(run)
    with Runner(Store.open(run.store), run.cluster) as runner:
        contest = PromotionCheck.begin(runner.store, run, given) if run.name else None
        result = runner.repairing(lambda: _train(runner, run, contest))
    return result | {"tasks_run": len(runner.ran), "tasks_cached": len(runner.cached)}


def _train(runner: Runner, run: Run, contest: PromotionCheck | None) -> dict[str, Any]:
    store, start = runner.store, runner.start
    corpus, info = start_ingest(runner, run)
    test = None
    if run.test:
        test = start(ingest_test, "ingest test", here=True, corpus=corpus, **files(run.test, run))
    fitting = start_fitting(runner, run, corpus, info)
    notes = info["notes"] + fitting.notes
    weights = start_search(runner, run, fitting)
    scores = start_validation(runner, run, fitting, info["classes"])
    published = start(
        publish,
        "publish",
        features=fitting.features,
        fitted=fitting.fitted,
        weights=weights,
        scores=scores,
        classes=info["classes"],
        columns=info["columns"],
        settings=run.method,
        notes=notes,
    )
    tested = test and start(evaluate, "evaluate", model=published, test=test)
    runner.wait()

    model = from_bundle(store.read_whole(published.address))
    result = {
        "stored_model": store.uri(published.address),
        "rows": len(info["texts"]),
        "classes": info["classes"],
        "members": list(model.members),
        "validation": model.training["scores"],
        "notes": notes,
    }
    if test and tested:
        result["test"] = on_test = store.read(tested.address).info
        result |= {"accuracy": on_test["accuracy"], "macro_f1": on_test["macro_f1"]}
        test_notes = store.read(test.address).info["notes"]
        result["notes"] = notes + [f"Test: {note}" for note in test_notes if note not in notes]
    show_run(model, result, store.read(corpus.address), store.read(scores.address))
    out = run.out
    if contest:
        jobs = Trained(corpus, test, scores, published)
        version, decision = keep_version(runner, run, contest, jobs, info, result)
        result |= {"name": run.name, "version": version.number, "promotion": decision.outcome}
        result["verdict"] = decision.verdict(f"{run.name}@{version.number}")
        if out and not decision.is_current:
            result["notes"] = [*result["notes"], f"{out} is left as it was."]
            out = None
    return result | deliver(model, result, out)
