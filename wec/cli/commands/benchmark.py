"""`wec benchmark`."""

import json
from typing import Annotated

from typer import Argument, Option

from wec.cli import flags, places
from wec.cli.terminal import print_notes, print_table, printable
lazy from wec.benchmark.run import BenchmarkRun
lazy from wec.cli.session import run_flow
lazy from wec.settings.run_file import flags_over, read_run_file


def benchmark(
    paper: Annotated[str, Argument(metavar="PAPER", help="wec or bagging-rs.")],
    data: Annotated[str | None, Option(metavar="DIR", help="The folder of the data sets.")] = None,
    sets: Annotated[
        str | None, Option(metavar="LIST", help="Their names. Default: the paper's, or else all.")
    ] = None,
    fetch: Annotated[
        bool | None, Option("--fetch", help="Download the paper's sets that DIR lacks.")
    ] = None,
    out: Annotated[
        str | None, Option("--out", "-o", metavar="DIR", help="Default: benchmark-PAPER.")
    ] = None,
    text: flags.Text = None,
    label: flags.Label = None,
    members: Annotated[
        str | None, Option(metavar="LIST", help="Members to compare. Default: the paper's.")
    ] = None,
    preset: Annotated[str | None, Option(metavar="NAME", help="The ensemble's preset.")] = None,
    deep: Annotated[bool | None, Option("--deep", help="wec: add BERT and ULMFiT.")] = None,
    splits: Annotated[
        int | None, Option(metavar="N", help="Folds of the cross-validation. Default: 4.")
    ] = None,
    repeats: Annotated[
        int | None, Option(metavar="N", help="bagging-rs: cross-validations. Default: 5.")
    ] = None,
    sizes: Annotated[
        str | None, Option(metavar="LIST", help="bagging-rs: feature sizes, such as 100,1000.")
    ] = None,
    rates: Annotated[
        str | None, Option(metavar="LIST", help="bagging-rs: subspace rates, such as 0.5,0.7.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Default: 0.")] = None,
    store: flags.Store = None,
    cluster: places.Cluster = None,
    config: flags.Config = None,
    as_json: flags.Json = False,
) -> None:
    """Run a paper's experiment, on its data sets or on your own."""
    given = dict(locals())

    parameters = flags_over(read_run_file(config), given, BenchmarkRun)
    run = BenchmarkRun.of(parameters)
    run.check()
    parameters = run.model_dump(mode="json", include=set(parameters))
    result = run_flow("flows.benchmark:benchmark", parameters, run.store, run.cluster)
    print_notes(*result["notes"])
    header, rows = result.pop("summary")
    if as_json:
        print(json.dumps(result))
    else:
        print_table(header, rows)
        print(f"{result['tasks_run']} tasks ran and {result['tasks_cached']} were cached.")
        print(printable(f"Report: {result['report']}"))
