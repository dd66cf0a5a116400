"""The `audit` flow. Up to `validate` its steps are those of `train`, and they share a cache.

ingest -> features -> fit -> assemble the support matrix -> validate -> audit the labels
"""

from typing import Any

from prefect import flow

from flows.fitting import start_fitting
from flows.inputs import start_ingest
from flows.runtime.parameters import takes_fields_of
from flows.runtime.runner import Runner
from flows.weighing import start_validation
from tasks.audit import audit_labels
from wec.data.destination import write_rows
from wec.data.values import counted
from wec.store.store import Store
from wec.trust.audit import NO_SUGGESTION, Audit
from wec.trust.audit_run import AuditRun
from wec.trust.audit_table import audit_table


@flow(name="audit", persist_result=False, validate_parameters=False)
@takes_fields_of(AuditRun, "data")
def audit(data: list[str] | str, **parameters: Any) -> dict[str, Any]:
    """Rank the rows of labelled files by how probably their labels are wrong."""
    run = AuditRun.of({"data": data, **parameters})
    run.check()
    with Runner(Store.open(run.store), run.cluster) as runner:
        result = runner.repairing(lambda: _audit(runner, run))
    return result | {"tasks_run": len(runner.ran), "tasks_cached": len(runner.cached)}


def _audit(runner: Runner, run: AuditRun) -> dict[str, Any]:
    store, start = runner.store, runner.start
    corpus, info = start_ingest(runner, run)
    fitting = start_fitting(runner, run, corpus, info)
    validation = start_validation(runner, run, fitting, info["classes"])
    runner.wait()
    audited = start(audit_labels, "audit labels", here=True, corpus=corpus, validation=validation)

    found, arrays = Audit(**store.read(audited.address).arrays), store.read(corpus.address).arrays
    columns, rows = audit_table(found, info, arrays, run.all_rows)
    write_rows(run.out, columns, rows, escape_formulas=run.escape_formulas)
    notes = info["notes"] + fitting.notes
    if unjudged := int((found.suggested == NO_SUGGESTION).sum()):
        why = "from the older half, or " * fitting.by_time + "of a class that no other fold has"
        notes.append(f"Could not judge {counted(unjudged, 'row')}: {why}.")
    return {
        "out": run.out,
        "rows": len(info["texts"]),
        "doubted": int(found.doubted(arrays["labels"]).sum()),
        "conflicts": int(found.conflicts.max()),
        "notes": notes,
    }
