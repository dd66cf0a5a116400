"""Prodigy's annotations: a `label` or the chosen options in `accept`, and an `answer`."""

from collections.abc import Iterator
from dataclasses import replace

from wec.data.profile import Profile
from wec.data.table import REJECTED, Annotation, Hints, Row, Table
from wec.data.values import as_text, caseless

_FAULTS = frozendict(accept="", reject=REJECTED, ignore="ignored")


def recognises(table: Table) -> bool:
    columns = set(table.columns)
    if not ({"text", "answer"} <= columns and columns & {"label", "accept", "_task_hash"}):
        return False
    answers = Profile(row.cells.get("answer") for row in table.sample)
    return 2 * sum(answers.counts[answer] for answer in _FAULTS) > answers.size


def read(table: Table, hints: Hints) -> Table:
    # With `--label answer`, the classes are yes and no to the question that was asked.
    faults = _FAULTS | {"reject": ""} if "answer" in hints.names else _FAULTS
    column = "accept" if "accept" in table.columns else "label"

    def rows() -> Iterator[Row]:
        for row in table.rows():
            cells = row.cells
            annotator = as_text(cells.get("_annotator_id") or cells.get("_session_id"))
            task = row.number
            if annotator or "_input_hash" in cells:
                task = hash((as_text(cells.get("_input_hash")), as_text(cells.get("text"))))
            if "answer" in hints.names:  # each label is a question of its own
                task = hash((task, as_text(cells.get("label"))))
            fault = faults.get(caseless(cells.get("answer")), "unanswered")
            if column not in cells:  # a data set may mix the two views
                cells = cells | {column: cells.get("label")}
            if fault == "unanswered" and not cells[column]:
                fault = ""
            yield Row(
                row.number, cells, row.problem, Annotation(task, annotator or row.number, fault)
            )

    asked = {as_text(row.cells.get("label")) for row in table.sample}
    if column == "label" and len(asked) == 1 and "answer" not in hints.names:
        table.notes.append(f"{table.name} asks about one label. `--label answer` learns yes or no.")
    label_columns = [column] if column in table.columns else []
    return replace(table, rows=rows, label_columns=label_columns, is_annotated=True)
