"""The `train` flow.

ingest -> features (a task for each representation) -> fit (for each member and fold, and on all
rows) -> assemble the support matrix -> search the weights -> validate -> publish -> evaluate
"""

from typing import Any

from prefect import flow

from flows.parameters import takes_fields_of
from flows.runner import Job, Runner
from tasks.features import features
from tasks.fit import fit_all, fit_fold
from tasks.folds import folds, read_folds
from tasks.ingest import ingest, ingest_test
from tasks.provenance import part_digest
from tasks.publish import evaluate, publish
from tasks.search import search_weights, validate
from tasks.support import assemble
from wec.data.training import content_digest
from wec.features.registry import REPRESENTATIONS
from wec.learners.registry import LEARNERS
from wec.members import Member
from wec.model_file import from_bundle, write_model
from wec.preflight import check_run
from wec.settings import Run
from wec.store import Store


@flow(name="train", persist_result=False, validate_parameters=False)
@takes_fields_of(Run, "data")
def train(data: list[str] | str, **parameters: Any) -> dict[str, Any]:
    """Train a weighted ensemble of text classifiers on labelled files."""
    run = Run.of({"data": data, **parameters})
    check_run(run)
    with Runner(Store.open(run.store), run.cluster) as runner:
        result = runner.repairing(lambda: _train(runner, run))
    return result | {"tasks_run": len(runner.ran), "tasks_cached": len(runner.cached)}


def _train(runner: Runner, run: Run) -> dict[str, Any]:
    store, start = runner.store, runner.start
    # Files are read in this process, as workers may not see its disk.
    corpus = start(ingest, "ingest", here=True, **_files(run.data, run))
    info = store.read(corpus.address).info
    test = None
    if run.test:
        test = start(ingest_test, "ingest test", here=True, corpus=corpus, **_files(run.test, run))

    digests, seed = info["digests"], run.seed
    members = [Member.named(name) for name in run.members]
    rows = corpus.only(*(digests[part] for part in ("texts", "labels", "groups", "times")))
    split = start(folds, "folds", here=True, corpus=rows, count=run.folds, seed=seed)
    made, labels = read_folds(store, split.address)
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
    searching: dict[str, Any] = {
        "support": support,
        "settings": run.search.model_dump(),
        "seed": seed,
    }
    weights = start(search_weights, "search weights", **searching)
    scores = start(
        validate,
        "validate",
        by_time=made.by_time,
        members=run.members,
        classes=info["classes"],
        **searching,
    )
    published = start(
        publish,
        "publish",
        features=matrices,
        fitted=fitted,
        weights=weights,
        scores=scores,
        classes=info["classes"],
        columns=info["columns"],
        settings=run.method,
    )
    tested = test and start(evaluate, "evaluate", model=published, test=test)
    runner.wait()

    model = from_bundle(store.read(published.address))
    result = {
        "model": run.out or store.uri(published.address),
        "stored_model": store.uri(published.address),
        "rows": len(labels),
        "classes": info["classes"],
        "members": list(model.members),
        "validation": model.training["scores"],
        "notes": info["notes"],
    }
    if test and tested:
        result["test"] = on_test = store.read(tested.address).info
        result |= {"accuracy": on_test["accuracy"], "macro_f1": on_test["macro_f1"]}
        result["notes"] += [f"Test: {note}" for note in store.read(test.address).info["notes"]]
    if run.out:
        write_model(model, run.out)
    return result


def _files(sources: tuple[str, ...], run: Run) -> dict[str, Any]:
    content = content_digest(sources, run.reading)
    return {"sources": sources, "reading": run.reading.model_dump(), "content": content}
