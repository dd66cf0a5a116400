"""What people read. Users' text stays text: no markup and no control codes."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

lazy from rich import box
lazy from rich.console import Console
lazy from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeElapsedColumn,
)
lazy from rich.table import Table
lazy from rich.text import Text


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def print_notes(*lines: str) -> None:
    """Notes go to stderr, so that stdout holds only results."""
    for line in lines:
        print(printable(line), file=sys.stderr, flush=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]], stderr: bool = False) -> None:
    """Floats are shares, and print as percentages."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for place, name in enumerate(header):
        table.add_column(name, justify="right" if place else "left", overflow="fold")
    for row in rows:
        cells = (f"{cell:.2%}" if isinstance(cell, float) else str(cell) for cell in row)
        table.add_row(*(Text(printable(cell)) for cell in cells))
    Console(stderr=stderr).print(table)


@contextmanager
def progress_bar(title: str) -> Iterator[Any]:
    """Yields a function of the steps done, the steps in all and the last one's title."""
    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    last = TextColumn("{task.description}", markup=False)
    console = Console(stderr=True)
    with Progress(
        *columns, last, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total, step: bar.update(
            task, completed=done, total=total, description=printable(step)
        )
