"""`wec train`."""

import json
from typing import Annotated, Any

from wec.cli import flags
from wec.cli.scores import print_leaderboard
from wec.cli.terminal import print_notes, printable
lazy from wec.cli.orchestration import run_flow
lazy from wec.evaluation.notes import missed_class_notes
lazy from wec.evaluation.scores import shown_splits
lazy from wec.settings.run import Run, changed
lazy from wec.settings.run_file import flags_over, read_run_file
lazy from wec.training.preflight import check_run

_PROMOTE = (
    "Let the version become current if it passes the checks. "
    "By default, it may do so only if its settings match the current version's."
)


def train(
    data: flags.LabelledData = None,
    test: flags.Test = None,
    text: flags.Text = None,
    label: flags.Label = None,
    id: flags.Id = None,
    group: flags.Group = None,
    time: flags.Time = None,
    weight: flags.Weight = None,
    label_map: flags.LabelMap = None,
    encoding: flags.Encoding = None,
    preset: flags.Preset = None,
    members: flags.Members = None,
    folds: flags.Folds = None,
    seed: flags.Seed = None,
    metric: flags.Metric = None,
    class_weight: flags.ClassWeight = None,
    time_limit: flags.TimeLimit = None,
    other: flags.Other = None,
    min_precision: flags.MinPrecision = None,
    min_class_precision: flags.MinClassPrecision = None,
    min_recall: flags.MinRecall = None,
    min_confidence: flags.MinConfidence = None,
    out: Annotated[
        str | None, flags.output("MODEL.wec", "Write a copy of the model here.", *flags.OUT)
    ] = None,
    name: Annotated[
        str | None, flags.output("NAME", "Keep the model as a version of NAME.", "--name")
    ] = None,
    promote: Annotated[bool | None, flags.output(None, _PROMOTE)] = None,
    store: flags.Store = None,
    cluster: flags.Cluster = None,
    config: flags.Config = None,
    as_json: flags.Json = False,
) -> None:
    """Train a classifier on labelled files. A decision rule is saved with the model."""
    given = dict(locals())

    usual = read_run_file(config)
    parameters = flags_over(usual, given, Run)
    if usual.get("name") and promote is None and changed(parameters, usual):
        parameters["promote"] = False
    run = Run.of(parameters)
    check_run(run, config)
    result = run_flow(
        "flows.train:train",
        run.model_dump(mode="json", include=set(parameters)),
        run.store,
        run.cluster,
    )
    if as_json:
        print_notes(*result["notes"])
        print(json.dumps(result))
    else:
        _print_result(result, run)


def _print_result(result: dict[str, Any], run: Run) -> None:
    missed = missed_class_notes(result["validation"], run.metric)
    print_notes(*(note for note in result["notes"] if note not in missed))
    splits = {"newest rows" if run.time else "out of fold": result["validation"]}
    print_leaderboard(splits | shown_splits(result.get("test")), result["members"])
    for line in missed:  # beside the accuracy, which hides them
        print(printable(line))
    print(
        f"{result['rows']:,} rows, {len(result['classes']):,} classes. "
        f"{result['tasks_run']} tasks ran and {result['tasks_cached']} were cached."
    )
    print(f"Model: {result['model']}\nReport: {result['report']}")
    if "version" in result:
        print(printable(result["verdict"]))
