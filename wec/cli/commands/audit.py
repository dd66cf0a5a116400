"""`wec audit`."""

import json
from typing import Annotated

from wec.cli import flags
from wec.cli.terminal import print_notes
lazy from wec.cli.orchestration import run_flow
lazy from wec.data.values import counted
lazy from wec.settings.run_file import flags_over, read_run_file
lazy from wec.trust.audit_run import AuditRun


def audit(
    out: Annotated[str, flags.output("FILE", flags.WRITE_TABLE, *flags.OUT)],
    data: flags.LabelledData = None,
    all_rows: Annotated[
        bool | None, flags.output(None, "List every row, and not only the doubted ones.", "--all")
    ] = None,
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
    escape_formulas: flags.EscapeFormulas = True,
    store: flags.Store = None,
    cluster: flags.Cluster = None,
    config: flags.Config = None,
    as_json: flags.Json = False,
) -> None:
    """Rank the rows whose labels are probably wrong."""
    given = dict(locals())

    parameters = flags_over(read_run_file(config), given, AuditRun)
    run = AuditRun.of(parameters)
    run.check(config)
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
