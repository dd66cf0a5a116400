"""`wec train`."""

import json
from typing import Annotated, Any

from typer import Argument, Option

from wec.cli import flags, places
from wec.cli.scores import print_leaderboard
from wec.cli.terminal import print_notes, printable
from wec.settings.presets import PRESETS
lazy from wec.cli.session import run_flow
lazy from wec.settings.run import Run, changed
lazy from wec.settings.run_file import flags_over, read_run_file
lazy from wec.training.preflight import check_run


def train(
    data: Annotated[list[str] | None, Argument(help="Labelled files, folders or globs.")] = None,
    test: Annotated[
        list[str] | None, Option(metavar="FILE", help="Labelled file to score the model on.")
    ] = None,
    text: flags.Text = None,
    label: flags.Label = None,
    id: flags.Id = None,
    group: Annotated[str | None, Option(metavar="COL", help="Keep each group in one fold.")] = None,
    time: Annotated[str | None, Option(metavar="COL", help="Score on the newest rows.")] = None,
    label_map: flags.LabelMap = None,
    encoding: flags.Encoding = None,
    preset: Annotated[
        str | None, Option(metavar="NAME", help=f"{', '.join(PRESETS)}. Default: fast.")
    ] = None,
    members: Annotated[
        str | None, Option(metavar="LIST", help="Such as svm:tfidf,nb:tf. Default: the preset's.")
    ] = None,
    folds: Annotated[int | None, Option(metavar="N", help="Default: the preset's.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Default: 0.")] = None,
    metric: Annotated[
        str | None, Option(metavar="NAME", help="accuracy (default), macro_f1, balanced_accuracy.")
    ] = None,
    time_limit: Annotated[
        str | None, Option(metavar="TIME", help="Such as 10m. Members that do not fit are skipped.")
    ] = None,
    out: Annotated[
        str | None, Option("--out", "-o", metavar="MODEL.wec", help="Write a copy of the model.")
    ] = None,
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="Keep the model as a version of NAME.")
    ] = None,
    promote: Annotated[
        bool | None,
        Option(help="Let the version become current. Default: unless its settings are others."),
    ] = None,
    store: flags.Store = None,
    cluster: places.Cluster = None,
    config: flags.Config = None,
    as_json: flags.Json = False,
) -> None:
    """Train a classifier on labelled files."""
    given = dict(locals())

    usual = read_run_file(config)
    parameters = flags_over(usual, given, Run)
    if usual.get("name") and promote is None and changed(parameters, usual):
        parameters["promote"] = False
    run = Run.of(parameters)
    check_run(run)
    result = run_flow(
        "flows.train:train",
        run.model_dump(mode="json", include=set(parameters)),
        run.store,
        run.cluster,
    )
    print_notes(*result["notes"])
    if as_json:
        print(json.dumps(result))
    else:
        _print_result(result, "newest rows" if run.time else "out of fold")


def _print_result(result: dict[str, Any], held_out: str) -> None:
    splits = {held_out: result["validation"]}
    if "test" in result:
        splits["test"] = result["test"]
    print_leaderboard(splits, result["members"])
    print(
        f"{result['rows']:,} rows, {len(result['classes']):,} classes. "
        f"{result['tasks_run']} tasks ran and {result['tasks_cached']} were cached."
    )
    print(f"Model: {result['model']}\nReport: {result['report']}")
    if "version" in result:
        print(printable(result["verdict"]))
