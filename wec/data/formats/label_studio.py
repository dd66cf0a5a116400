"""Label Studio: tasks with their annotations (JSON), or a row an annotation (JSON-MIN and CSV)."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from wec.data.table import Annotation, Hints, Row, Table
from wec.data.values import as_text, counted

_PARTS = ("annotations", "completions", "predictions", "drafts")
_FLAT_MARKS = frozenset({"id", "annotator", "annotation_id"})
_FLAT_DETAILS = _FLAT_MARKS | {"created_at", "updated_at", "lead_time", "agreement"}


def has_tasks(table: Table) -> bool:
    columns = set(table.columns)
    is_task = bool(columns.intersection(_PARTS)) or columns <= {"id", "data", "meta"}
    if not is_task or "data" not in columns or "text" in columns:
        return False
    return all(isinstance(row.cells.get("data"), dict) for row in table.sample if not row.problem)


def read_tasks(table: Table, hints: Hints) -> Table:
    """Each field of `data` is a column, and so is each control that labels a whole text."""
    fields = list(dict.fromkeys(name for row in table.sample for name in _data(row)))
    table.text_column = fields[0] if len(fields) == 1 else None
    columns = [*fields, *["id"] * ("id" in table.columns)]
    columns += [name for name in table.columns if name.casefold() in hints.names]
    if not hints.labelled:
        return replace(
            table,
            columns=list(dict.fromkeys(columns)),
            rows=lambda: (row._replace(cells=row.cells | _data(row)) for row in table.rows()),
        )
    answers = (_answers(each) for row in table.rows() for each in _annotations(row))
    controls = list(dict.fromkeys(name for answer in answers for name in answer))

    def rows() -> Iterator[Row]:
        overruled = 0
        for row in table.rows():
            cells = row.cells | _data(row) | dict.fromkeys(controls)
            annotations = _annotations(row)
            truth = [each for each in annotations if each.get("ground_truth") and not _fault(each)]
            others = [each for each in annotations if truth and not _fault(each)]
            overruled += any(_answers(each) != _answers(truth[0]) for each in others)
            for place, each in enumerate(annotations or [{}]):
                if not truth or each in truth or _fault(each):
                    own = Annotation(row.number, place, _fault(each))
                    yield Row(row.number, cells | _answers(each), row.problem, own)
        if overruled:
            table.notes.append(
                f"Annotators disagree with the ground truth on {counted(overruled, 'text')} of "
                f"{table.name}. Kept the ground truth."
            )

    # A project without annotations is told that its rows have no labels.
    label_columns = controls or ["label"] * (len(fields) == 1)
    columns = list(dict.fromkeys(columns + label_columns))
    return replace(
        table, columns=columns, rows=rows, label_columns=label_columns, is_annotated=True
    )


def is_flat(table: Table) -> bool:
    return _FLAT_MARKS.issubset(table.columns)


def read_flat(table: Table) -> Table:
    def rows() -> Iterator[Row]:
        for row in table.rows():
            task = as_text(row.cells.get("id")) or row.number
            yield row._replace(annotation=Annotation(task, row.number))

    label_columns = [name for name in table.columns if name not in _FLAT_DETAILS]
    return replace(table, rows=rows, label_columns=label_columns, is_annotated=True)


def _data(row: Row) -> dict[str, Any]:
    return data if isinstance(data := row.cells.get("data"), dict) else {}


def _annotations(row: Row) -> list[dict[str, Any]]:
    """Predictions and drafts are nobody's final answer. `completions` is the older name."""
    return _objects(row.cells.get("annotations") or row.cells.get("completions"))


def _objects(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _fault(annotation: dict[str, Any]) -> str:
    action = annotation.get("last_action")
    if annotation.get("was_cancelled") or annotation.get("skipped") or action == "skipped":
        return "cancelled"
    verdicts = [review.get("accepted") for review in _objects(annotation.get("reviews"))]
    is_rejected = action == "rejected" if action else bool(verdicts) and not any(verdicts)
    return "rejected in review" if is_rejected else ""


def _answers(annotation: dict[str, Any]) -> dict[str, Any]:
    answers = {}
    for result in _objects(annotation.get("result")):
        value, name = result.get("value"), as_text(result.get("from_name")) or "label"
        if not isinstance(value, dict) or "start" in value:  # about a span, and not the text
            continue
        if isinstance(paths := value.get("taxonomy"), list):
            answers[name] = [
                " > ".join(map(as_text, path)) if isinstance(path, list) else path for path in paths
            ]
        elif answer := value.get("choices") or value.get("rating"):
            answers[name] = answer
    return answers
