"""A benchmark's results as files: Markdown, a CSV file for each table, and figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from wec.data.destination import write_rows
from wec.report import markdown
from wec.store.atomic import atomic_write

REPORT = "report.md"


@dataclass(frozen=True)
class Cell:
    row: str
    column: str
    ours: float | None
    published: float | None = None


@dataclass(frozen=True)
class ResultTable:
    name: str
    title: str
    remark: str
    axes: tuple[str, str]  # what the rows and the columns are
    cells: Sequence[Cell]
    digits: int = 2

    def grid(self) -> tuple[list[str], list[list[str]]]:
        """The header and the rows, with the published values in brackets."""
        shown = {(cell.row, cell.column): self._shown(cell) for cell in self.cells}
        rows, columns = (list(dict.fromkeys(keys)) for keys in zip(*shown, strict=True))
        lines = [[row, *(shown.get((row, column), "") for column in columns)] for row in rows]
        return [self.axes[0], *columns], lines

    def records(self) -> list[dict[str, Any]]:
        names = (*self.axes, "ours", "published")
        return [dict(zip(names, vars(cell).values(), strict=True)) for cell in self.cells]

    def _shown(self, cell: Cell) -> str:
        ours = "" if cell.ours is None else f"{cell.ours:.{self.digits}f}"
        theirs = "" if cell.published is None else f" ({cell.published:.{self.digits}f})"
        return (ours + theirs).strip()


@dataclass(frozen=True)
class Picture:
    name: str
    title: str
    figure: Figure


@dataclass(frozen=True)
class Document:
    title: str
    notes: list[str]
    parts: list[ResultTable | Picture]
    scores: list[dict[str, Any]]  # one for each split, method and setting

    @property
    def tables(self) -> list[ResultTable]:
        return [part for part in self.parts if isinstance(part, ResultTable)]

    def write(self, folder: Path) -> None:
        _write_csv(folder / "scores.csv", self.scores)
        blocks = [f"# {self.title}", "\n".join(f"- {markdown.plain(note)}" for note in self.notes)]
        for part in self.parts:
            blocks.append(f"## {markdown.plain(part.title)}")
            if isinstance(part, ResultTable):
                _write_csv(folder / f"{part.name}.csv", part.records())
                blocks += [markdown.plain(part.remark), markdown.table(*part.grid())]
            else:
                with atomic_write(str(folder / f"{part.name}.png")) as file:
                    part.figure.savefig(file, format="png", dpi=100)
                blocks.append(f"![{part.name}]({part.name}.png)")
        with atomic_write(str(folder / REPORT)) as file:
            file.write(("\n\n".join(filter(None, blocks)) + "\n").encode())


def _write_csv(path: Path, records: list[dict[str, Any]]) -> None:
    columns = list(dict.fromkeys(name for record in records for name in record))
    rows = [dict.fromkeys(columns) | record for record in records]
    write_rows(str(path), columns, rows, escape_formulas=True)
