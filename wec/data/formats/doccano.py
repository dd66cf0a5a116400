"""doccano's older JSON Lines, with each user's labels in `annotations`.

Its present exports are plain tables.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from wec.data.table import Annotation, Row, Table
from wec.data.values import as_text


def recognises(table: Table) -> bool:
    if "label" in table.columns or not {"text", "annotations"}.issubset(table.columns):
        return False
    return any("user" in each for row in table.sample for each in _annotations(row))


def read(table: Table) -> Table:
    def rows() -> Iterator[Row]:
        for row in table.rows():
            for each in _annotations(row) or [{"label": None}]:
                own = Annotation(row.number, as_text(each.get("user")))
                yield row._replace(cells=row.cells | {"label": each["label"]}, annotation=own)

    return replace(table, columns=[*table.columns, "label"], rows=rows, is_annotated=True)


def _annotations(row: Row) -> list[dict[str, Any]]:
    """Those of the whole text. One with an offset marks a span."""
    found = row.cells.get("annotations")
    return [
        each
        for each in (found if isinstance(found, list) else [])
        if isinstance(each, dict) and "label" in each and "start_offset" not in each
    ]
