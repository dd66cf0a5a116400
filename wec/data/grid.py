"""From the bare cells of a CSV file or a sheet to a table: titles, empty rows and spilled text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from wec.data import limits
from wec.data.header import Record, extent, find_header, profile_of
from wec.data.profile import Profile
from wec.data.table import Hints, Row, Table, first_rows, positional_name, unique_names
from wec.data.values import as_text, counted, is_figures, tidy
from wec.errors import InputError


def top_records(records: Iterable[Record]) -> list[Record]:
    filled = (record for record in records if extent(record.cells))
    return first_rows(filled, lambda record: record.cells)


def grid_table(
    name: str, records: Callable[[], Iterator[Record]], hints: Hints, separator: str = ","
) -> Table:
    """`separator` is what a text was split at where it spilled into further cells."""
    top = top_records(records())
    if not top:
        raise InputError(f"{name} is empty. Check the export.")
    header = find_header(top, hints)
    start = header.number if header else 0
    body = [record for record in top if record.number > start]
    names = [tidy(cell) for cell in header.cells[: extent(header.cells)]] if header else []
    width = _width(body, max(len(names), 1))
    columns = unique_names(names + [""] * (width - len(names)))
    spills = _Spills([record for record in body if extent(record.cells) <= width], width, separator)
    notes = []
    if header is None:
        notes.append(f"{name} has no header row, so its columns go by position.")
    elif header is not top[0]:
        notes.append(f"The header of {name} is row {start}. The rows above it were skipped.")

    def rows() -> Iterator[Row]:
        rejoined = first = 0
        for number, cells, problem in _data_records(records(), start, width):
            names = columns
            if len(cells) > width and (size := extent(cells)) > width:
                mended, spill_problem = spills.mend(cells[:size])
                cells, problem = mended, problem or spill_problem
                if len(cells) == width:
                    rejoined, first = rejoined + 1, first or number
                else:
                    names = unique_names(columns + list(map(positional_name, range(width, size))))
            yield Row(number, dict(zip(names, cells, strict=False)), problem)
        if rejoined:
            notes.append(
                f"Rejoined text that had spilled into unnamed columns in "
                f"{counted(rejoined, 'row')} of {name}, first in row {first}."
            )

    return Table(name, columns, rows, has_header=header is not None, notes=notes)


def check_width(cells: Sequence[Any], number: int, name: str) -> None:
    if len(cells) > limits.MAX_COLUMNS:
        raise InputError(
            f"Row {number} of {name} has more than the limit of {limits.MAX_COLUMNS:,} columns. "
            "Check its quotes and separators."
        )


def _data_records(records: Iterator[Record], start: int, width: int) -> Iterator[Record]:
    """Empty rows are skipped. In a single column they are empty texts, unless they end the file."""
    last = start
    for record in records:
        if record.number <= start:
            continue
        if width == 1 and record.cells:
            yield from (Record(number, [""]) for number in range(last + 1, record.number))
            last = record.number
            yield record
        elif any(as_text(cell).strip() for cell in record.cells):
            yield record


def _width(body: Sequence[Record], named: int) -> int:
    """An unnamed column is a real one if it is mostly filled, and not as after a comma in prose."""
    width = named
    for index in range(named, max((extent(record.cells) for record in body), default=0)):
        cells = [as_text(record.cells[index]) for record in body if index < len(record.cells)]
        if 2 * sum(bool(cell[:1].strip()) for cell in cells) > len(body):
            width = index + 1
    return width


class _Spills:
    """Mends rows that have more cells than the table has columns, judging by the sound rows."""

    def __init__(self, sound: Sequence[Record], width: int, separator: str) -> None:
        self._columns = [profile_of(sound, index) for index in range(width)]
        self._separator = separator

    def mend(self, cells: list[Any]) -> tuple[list[Any], str]:
        """The row's cells, and a problem if it is unclear what the surplus belongs to."""
        width = len(self._columns)
        text = max(reversed(range(width)), key=lambda index: self._columns[index].words)
        end = text + 1 + len(cells) - width
        following = self._columns[text + 1 :]
        fit_if_spilled = sum(map(_fits, cells[end:], following))
        fit_in_place = sum(map(_fits, cells[text + 1 :], following))
        if not following or fit_if_spilled > fit_in_place:
            joined = self._separator.join(map(as_text, cells[text:end]))
            return [*cells[:text], joined, *cells[end:]], ""
        if fit_in_place > fit_if_spilled:
            return cells, ""  # a remark beside the table
        return cells, "has more cells than the table has columns: several labels, or unquoted text"


def _fits(cell: Any, column: Profile) -> bool:
    return cell in column or (column.is_figures and is_figures(tidy(cell)))
