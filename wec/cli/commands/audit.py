"""`wec audit`."""

import json
from typing import Annotated

from typer import Argument, Option

from wec.cli import flags, places
from wec.cli.terminal import print_notes
lazy from wec.cli.session import run_flow
lazy from wec.data.values import counted
lazy from wec.settings.run_file import flags_over, read_run_file
lazy from wec.trust.audit_run import AuditRun


def audit(
    out: Annotated[
        str,
        Option("--out", "-o", metavar="FILE", help=".csv, .tsv, .jsonl, .json, .parquet or .xlsx."),
    ],
    data: Annotated[list[str] | None, Argument(help="Labelled files, folders or globs.")] = None,
    all_rows: Annotated[
        bool | None, Option("--all", help="List every row, not just the doubted ones.")
    ] = None,
    text: flags.Text = None,
    label: flags.Label = None,
    id: flags.Id = None,
    group: Annotated[str | None, Option(metavar="COL", help="Keep each group in one fold.")] = None,
    time: Annotated[str | None, Option(metavar="COL", help="Judge only the newest rows.")] = None,
    label_map: flags.LabelMap = None,
    encoding: flags.Encoding = None,
    preset: Annotated[str | None, Option(metavar="NAME", help="As in train.")] = None,
    members: Annotated[str | None, Option(metavar="LIST", help="As in train.")] = None,
    folds: Annotated[int | None, Option(metavar="N", help="As in train.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="As in train.")] = None,
    metric: Annotated[str | None, Option(metavar="NAME", help="As in train.")] = None,
    time_limit: Annotated[str | None, Option(metavar="TIME", help="As in train.")] = None,
    escape_formulas: flags.EscapeFormulas = True,
    store: flags.Store = None,
    cluster: places.Cluster = None,
    config: flags.Config = None,
    as_json: flags.Json = False,
) -> None:
    """Rank the rows whose labels are probably wrong."""
    given = dict(locals())

    parameters = flags_over(read_run_file(config), given, AuditRun)
    run = AuditRun.of(parameters)
    run.check()
    parameters = run.model_dump(mode="json", include=set(parameters))
    result = run_flow("flows.audit:audit", parameters, run.store, run.cluster)
    print_notes(*result["notes"])
    if as_json:
        print(json.dumps(result))
    else:
        print_notes(
            f"The model doubts {result['doubted']:,} of {result['rows']:,} labels, and found "
            f"{counted(result['conflicts'], 'text')} with conflicting labels. "
            f"{result['tasks_run']} tasks ran and {result['tasks_cached']} were cached.",
            f"Audit: {out}",
        )
