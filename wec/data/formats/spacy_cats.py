"""spaCy's `cats`, which give each category a score from 0 to 1."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from wec.data.table import Row, Table
from wec.data.values import as_text, quoted


def records(document: list[Any]) -> list[Any]:
    """The paragraphs of spaCy 2's training file as records. Any other array stays as it is."""
    try:
        found = [
            {"text": part["raw"], "cats": {cat["label"]: cat["value"] for cat in part["cats"]}}
            for each in document
            for part in each["paragraphs"]
        ]
    except KeyError, TypeError:
        return document
    return found or document


def recognises(table: Table) -> bool:
    return "cats" in table.columns and any(_scores(row) for row in table.sample)


def read(table: Table) -> Table:
    names = {name for row in table.rows() for name in _scores(row)}
    # One category alone is a question of yes or no.
    negative = [f"not {name}" for name in names] if len(names) == 1 else []
    if negative:
        table.notes.append(f"{table.name} has one category. Its zeros are {quoted(negative[0])}.")

    def rows() -> Iterator[Row]:
        for row in table.rows():
            if isinstance(row.cells.get("cats"), dict):
                scores = _scores(row)
                best = max(scores.values(), default=0)
                # Scores that add up to 1 are of exclusive classes, where the highest wins.
                least = best if abs(sum(scores.values()) - 1) < 0.01 else 0.5
                labels = [name for name, score in scores.items() if score >= least]
                row = row._replace(
                    cells=row.cells | {"cats": labels or (scores and negative) or []}
                )
            yield row

    return replace(table, rows=rows, label_columns=[] if "label" in table.columns else ["cats"])


def _scores(row: Row) -> dict[str, float]:
    cats = row.cells.get("cats")
    pairs = cats.items() if isinstance(cats, dict) else ()
    return {as_text(name): score for name, score in pairs if isinstance(score, int | float)}
