"""From the bare cells of a CSV file or a sheet to a table: titles, empty rows and spilled text."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import mode
from typing import Any

from wec.data import limits
from wec.data.header import Record, extent, find_header, profile_of
from wec.data.profile import LABEL_NAMES, TEXT_NAMES, Profile
from wec.data.table import Hints, Row, Table, first_rows, unique_names
from wec.data.values import as_text, caseless, counted, is_figures, tidy
from wec.errors import InputError


def top_records(records: Iterable[Record]) -> list[Record]:
    filled = (record for record in records if extent(record.cells))
    return first_rows(filled, lambda record: record.cells)


def grid_table(
    name: str,
    records: Callable[[], Iterator[Record]],
    hints: Hints,
    separator: str = ",",
    notes: list[str] | None = None,
    quotes_words: bool = False,
) -> Table:
    """`separator` is what a text was split at where it spilled into further cells.

    `notes` become the table's, so that `records` can add to them. `quotes_words` says that the
    first column is quoted as R would quote it.
    """
    top = top_records(records())
    if not top:
        raise InputError(f"{name} is empty. Check the export.")
    header = find_header(top, hints)
    start = header.number if header else 0
    body = [record for record in top if record.number > start]
    names = [tidy(cell) for cell in header.cells[: extent(header.cells)]] if header else []
    if has_row_names := _has_row_names(names, body, quotes_words):
        names.insert(0, "")
    width = _width(_without_second_labels(body, names), max(len(names), 1))
    columns = unique_names(names + [""] * (width - len(names)))
    usual_length = max(width, len(header.cells) if header else mode(len(r.cells) for r in body))
    filling = [record for record in body if extent(record.cells) <= width]
    sound = [record for record in filling if len(record.cells) <= usual_length] or filling
    spills = _Spills(sound, body, columns, separator)
    notes = [] if notes is None else notes
    if header is None:
        notes.append(f"{name} has no header row, so its columns go by position.")
    elif header is not top[0]:
        notes.append(f"The header of {name} is row {start}. The rows above it were skipped.")
    if has_row_names:
        notes.append(f"The header of {name} is one cell short, so the first cell is a row name.")

    def rows() -> Iterator[Row]:
        rejoined = first = 0
        for number, cells, problem in _data_records(records(), start, width):
            names = columns
            if len(cells) > width:
                size = max(extent(cells), width + len(cells) - usual_length)
                if size > width and (mended := spills.gather_labels(cells[:size])):
                    cells = mended
                elif size > width and (mended := spills.rejoin(cells[:size])):
                    cells, rejoined, first = mended, rejoined + 1, first or number
                elif extent(cells) > width:
                    problem = problem or spills.problem(cells)
                    names = unique_names(columns + [""] * (extent(cells) - width))
            yield Row(number, dict(zip(names, cells)), problem)  # noqa: B905
        if rejoined:
            notes.append(
                f"Rejoined text that had spilled into unnamed columns in "
                f"{counted(rejoined, 'row')} of {name}, first in row {first}."
            )

    return Table(name, columns, rows, header is not None, notes, repeats=_repeats(names, columns))


def _has_row_names(names: Sequence[str], body: Sequence[Record], quotes_words: bool) -> bool:
    """Whether the names belong one cell to the right, as R's write.table leaves them."""
    if not (names and names[0]) or max((extent(r.cells) for r in body), default=0) <= len(names):
        return False
    profiles = [profile_of(body, index) for index in range(len(names) + 1)]
    if len(profiles[0].counts) < profiles[0].size or profiles[0].is_prose:
        return False

    def fit(shift: int) -> tuple[int, float]:
        """How well the columns bear out the names of labels, and those of texts."""
        named = list(zip(map(caseless, names), profiles[shift:], strict=False))
        labels = sum(own.is_categorical for name, own in named if name in LABEL_NAMES)
        return labels, sum(own.words for name, own in named if name in TEXT_NAMES)

    is_wider = sum(len(record.cells) > len(names) for record in body) > 0.9 * len(body)
    has_spilled = all(any(as_text(cell)[:1] == " " for cell in record.cells) for record in body)
    return is_wider and not has_spilled and (fit(1), quotes_words) > (fit(0), False)


def _repeats(names: Sequence[str], columns: Sequence[str]) -> dict[str, list[str]]:
    """Jira repeats a column for each further value. pandas then numbers them, as `Labels.1`."""
    alike = defaultdict(list)
    for name, column in zip(names, columns, strict=False):
        stem = re.sub(r"\.\d+$", "", caseless(name))
        alike[stem if stem in alike else caseless(name)].append(column)
    return {first: later for name, (first, *later) in alike.items() if name and later}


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
        else:
            for cell in record.cells:  # much quicker than `any`, and this runs for every row
                if as_text(cell).strip():
                    yield record
                    break


def _width(body: Sequence[Record], named: int) -> int:
    """An unnamed column is a real one if it is mostly filled, and not as after a comma in prose."""
    filled: Counter[int] = Counter()
    for record in body:
        for index, cell in enumerate(map(as_text, record.cells)):
            if index and cell.startswith(" "):
                break
            filled[index] += bool(cell)
    return max([named, *(index + 1 for index, count in filled.items() if 2 * count > len(body))])


def _without_second_labels(body: Sequence[Record], names: Sequence[str]) -> Sequence[Record]:
    """Under `label,text`, a second label makes a row wider, and the table no wider."""
    for index, (name, following) in enumerate(pairwise(map(caseless, names))):
        if name in LABEL_NAMES and following in TEXT_NAMES:
            labels = profile_of(body, index)
            return [r for r in body if not any(c in labels for c in r.cells[index + 1 : index + 2])]
    return body


class _Spills:
    """Judges rows that have more cells than the table has columns, by the rows that do not."""

    def __init__(
        self,
        sound: Sequence[Record],
        body: Sequence[Record],
        columns: Sequence[str],
        separator: str,
    ) -> None:
        profiles = [profile_of(sound, index) for index in range(len(columns))]
        self._text = max(
            reversed(range(len(columns))),
            key=lambda index: (caseless(columns[index]) in TEXT_NAMES, profiles[index].words),
        )
        self._following = profiles[self._text + 1 :]
        self._separator = separator
        before = self._text - 1
        is_label = before >= 0 and (
            caseless(columns[before]) in LABEL_NAMES or (before == 0 and len(columns) == 2)
        )
        self._labels = profile_of(body, before) if is_label else Profile(())

    def gather_labels(self, cells: list[Any]) -> list[Any] | None:
        """The row with a list of labels, if further ones stand between the label and the text."""
        start = end = self._text
        while end < len(cells) - len(self._following) - 1 and cells[end] in self._labels:
            cell, following = as_text(cells[end]), as_text(cells[end + 1])
            if following.startswith(" ") or (cell.isdecimal() and following[:3].isdecimal()):
                break  # the comma is the text's own, as in "late, again" or "1,000"
            end += 1
        if end == start:
            return None
        row = [*cells[: start - 1], cells[start - 1 : end], *cells[end:]]
        is_long = len(row) > start + 1 + len(self._following)
        return self.rejoin(row) if is_long else row

    def rejoin(self, cells: list[Any]) -> list[Any] | None:
        """The row with its text whole again, or None if the text does not seem to have spilled."""
        after, end = self._text + 1, len(cells) - len(self._following)
        if self._following:
            in_place = self._fit(cells[after:])
            runs_on = as_text(cells[after]).startswith(" ") and not in_place
            has_spilled = runs_on or self._fit(cells[end:]) > in_place
        else:
            has_spilled = extent(cells) > after
        if not has_spilled:
            return None
        text = self._separator.join(map(as_text, cells[self._text : end]))
        return [*cells[: self._text], text, *cells[end:]]

    def problem(self, cells: list[Any]) -> str:
        """Nothing, if the surplus is plainly a remark beside the table."""
        end = extent(cells) - len(self._following)
        if self._fit(cells[self._text + 1 :]) > self._fit(cells[end:]):
            return ""
        return "has more cells than the table has columns: several labels, or an unquoted text"

    def _fit(self, cells: Sequence[Any]) -> int:
        """How many of the cells suit the columns that follow the text."""
        return sum(
            cell in column or (column.is_figures and is_figures(tidy(cell)))
            for cell, column in zip(cells, self._following, strict=False)
        )
