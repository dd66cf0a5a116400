"""`wec benchmark`."""

import json
from typing import Annotated

from typer import Argument

from wec.cli import flags
from wec.cli.flags import method, output, reading
from wec.cli.terminal import print_notes, print_table, printable
lazy from wec.benchmark.run import BenchmarkRun
lazy from wec.cli.orchestration import run_flow
lazy from wec.settings.run_file import flags_over, read_run_file


def benchmark(
    paper: Annotated[str, Argument(metavar="PAPER", help="Choose wec or bagging-rs.")],
    data: Annotated[str | None, reading("DIR", "Read the data sets from this folder.")] = None,
    sets: Annotated[
        str | None, reading("LIST", "Use these sets. The default is the paper's, or else all.")
    ] = None,
    fetch: Annotated[
        bool | None, reading(None, "Download the paper's sets that DIR lacks.", "--fetch")
    ] = None,
    text: flags.Text = None,
    label: flags.Label = None,
    members: Annotated[
        str | None, method("LIST", "Compare these members in place of the paper's.")
    ] = None,
    preset: Annotated[str | None, method("NAME", "Build the ensemble with this preset.")] = None,
    deep: Annotated[bool | None, method(None, "For wec, add BERT and ULMFiT.", "--deep")] = None,
    splits: Annotated[
        int | None, method("N", "Cross-validate with N folds. The default is 4.")
    ] = None,
    repeats: Annotated[
        int | None, method("N", "For bagging-rs, cross-validate N times. The default is 5.")
    ] = None,
    sizes: Annotated[
        str | None, method("LIST", "For bagging-rs, try these feature sizes, such as 100,1000.")
    ] = None,
    rates: Annotated[
        str | None, method("LIST", "For bagging-rs, try these subspace rates, such as 0.5,0.7.")
    ] = None,
    seed: flags.Seed = None,
    out: Annotated[
        str | None, output("DIR", "Write here. The default is benchmark-PAPER.", *flags.OUT)
    ] = None,
    store: flags.Store = None,
    cluster: flags.Cluster = None,
    config: flags.Config = None,
    as_json: flags.Json = False,
) -> None:
    """Run a paper's experiment, on its data sets or on your own."""
    given = dict(locals())

    parameters = flags_over(read_run_file(config), given, BenchmarkRun)
    run = BenchmarkRun.of(parameters)
    run.check(config)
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
