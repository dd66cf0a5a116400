"""`wec batch`."""

import json
from typing import Annotated

from typer import Argument

from wec.cli import flags
from wec.cli.terminal import print_notes
lazy from wec.cli.orchestration import run_flow
lazy from wec.settings.batch_run import BatchRun
lazy from wec.settings.run_file import flags_over
lazy from wec.versions.references import resolve


def batch(
    model: flags.Model,
    data: Annotated[list[str], Argument(help="Label these files, folders, prefixes or globs.")],
    out: Annotated[str, flags.output("FILE", "Write the labelled rows here.", *flags.OUT)],
    min_precision: flags.MinPrecision = None,
    min_class_precision: flags.MinClassPrecision = None,
    min_recall: flags.MinRecall = None,
    min_confidence: flags.MinConfidence = None,
    saved_rule: flags.SavedRule = True,
    scores: flags.Scores = False,
    text: flags.Text = None,
    encoding: flags.Encoding = None,
    shard_rows: Annotated[
        int | None, flags.place("N", "Give each task at most N rows. The default is 20,000.")
    ] = None,
    store: flags.Store = None,
    cluster: flags.Cluster = None,
    as_json: flags.Json = False,
) -> None:
    """Label large files in shards on Dask, and report drift. A rerun resumes earlier work."""
    given = dict(locals())

    parameters = flags_over({}, given, BatchRun)
    run = BatchRun.of(parameters)
    run.check(resolve(run.model, run.store))
    result = run_flow("flows.predict:predict", parameters, run.store, run.cluster)
    print_notes(*result["notes"], *(f"Drift: {line}" for line in result["drift"]))
    if as_json:
        print(json.dumps(result))
    else:
        print_notes(f"Labelled {result['rows']:,} rows: {result['out']}")
