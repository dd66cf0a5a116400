"""The `audit` flow. Up to `validate` its steps are those of `train`, and they share a cache.

ingest -> features -> fit -> assemble the support matrix -> validate -> audit the labels
"""

from typing import Any

from prefect import flow

from flows.runtime.parameters import takes_fields_of
from flows.runtime.runner import FlowRunner
from tasks.ingest import ingest_step
from wec.data.destination import write_rows
from wec.data.values import counted
from wec.store.store import Store
from wec.training.pipeline import pipeline
from wec.training.runner import Step
from wec.trust.audit import NO_SUGGESTION, audit_labels, audit_table
from wec.trust.audit_run import AuditRun


@flow(name="audit", persist_result=False, validate_parameters=False)
@takes_fields_of(AuditRun, "data")
def audit(data: list[str] | str, **parameters: Any) -> dict[str, Any]:
    """Rank the rows of labelled files by how probably their labels are wrong."""
    run = AuditRun.of({"data": data, **parameters})
    run.check()
    with FlowRunner(Store.open(run.store), run.cluster) as runner:
        return runner.complete(lambda: _audit(runner, run))


def _audit(runner: FlowRunner, run: AuditRun) -> dict[str, Any]:
    source = ingest_step(run.data, run.reading)
    training = pipeline(runner, source, run)
    corpus, notes = runner.result(source), training.notes
    found = runner.result(
        Step(audit_labels, "audit labels", corpus=source, validation=training.validation)
    )
    columns, rows = audit_table(found, corpus, run.all_rows)
    write_rows(run.out, columns, rows, escape_formulas=run.escape_formulas)
    if unjudged := int((found.suggested == NO_SUGGESTION).sum()):
        why = "from the older half, or " * bool(run.time) + "of a class that no other fold has"
        notes.append(f"Could not judge {counted(unjudged, 'row')}: {why}.")
    return {
        "out": run.out,
        "rows": len(corpus.texts),
        "doubted": int(found.doubted(corpus.target.labels).sum()),
        "conflicts": int(found.conflicts.max()),
        "notes": notes,
    }
