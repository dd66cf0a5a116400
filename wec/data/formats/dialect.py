"""Telling how a CSV file separates and quotes its cells, or that it is only lines of text."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace
from itertools import islice
from statistics import multimode

from wec.data.formats.delimited import DECLARED_SEPARATOR, Dialect, parse
from wec.data.formats.quoting import find_quote, null_columns
from wec.data.grid import top_records
from wec.data.header import Record, count_known_names, extent, is_sure_name, profile_of
from wec.data.sources import File
from wec.data.table import Hints

_SEPARATORS = "\t;|,"  # rarest in prose first, which settles ties
# R's write.table separates with spaces unless it is told otherwise.
_SPACED = re.compile(r'"[^"\r\n]*"( "[^"\r\n]*")*\r?\n("[^"\r\n]*"|[\d.]+|NA) ["\dN]')


def find_dialect(head: str, file: File, hints: Hints) -> Dialect | None:
    """How the cells are separated, or None if the file is plain lines."""
    lines = list(islice(io.StringIO(head, newline=""), 2000))
    if declared := DECLARED_SEPARATOR.match(head):
        return _refined(declared[1], lines[1:], file.name)
    if _SPACED.match(head):
        return _refined(" ", lines, file.name)
    is_table = hints.needs_columns or file.suffix in (".csv", ".tsv")
    ratings = {separator: _rate(separator, lines, file.name, hints) for separator in _SEPARATORS}
    best = max(ratings, key=ratings.__getitem__)
    is_named, evenness = ratings[best]
    is_even = evenness > 0.5
    if sum([is_table, bool(is_named), is_even]) >= 2 or (evenness == 1 and best == "\t"):
        return _refined(best, lines, file.name)
    if is_table or is_sure_name(lines[0].strip().strip('"'), hints):
        return Dialect("\t" if file.suffix == ".tsv" else ",")
    return None


def _rate(separator: str, lines: list[str], name: str, hints: Hints) -> tuple[int, float]:
    """How many known names the separator reveals, and the share of rows that it splits alike."""
    rows = _first_cells(lines, separator, name)
    widths = [len(cells) if len(cells) > 1 else 0 for cells in rows]
    usual, count = next(iter(Counter(filter(None, widths)).most_common(1)), (0, 0))
    names = [
        count_known_names(cells, hints)
        for place, cells in enumerate(rows[:20])
        # A sentence may have a usual name between its commas, but hardly two of them.
        if len(cells) > 1 and (count_known_names(cells, hints) > 1 or _may_be_header(place, cells))
    ]
    if separator != "\t" and not hints.needs_columns:
        count = sum(len(cells) == usual and not cells[1].startswith(" ") for cells in rows)
    if len(rows) > 1 and len(rows[0]) == 1 and count_known_names(rows[0], hints):
        count = 0  # the header of a single column
    return max(names, default=0), count / max(len(rows), 1)


def _first_cells(lines: list[str], separator: str, name: str) -> list[list[str]]:
    dialect = Dialect(separator, quote=find_quote(lines, separator))
    return [record.cells for record in top_records(parse(lines, dialect, name))]


def _may_be_header(place: int, cells: list[str]) -> bool:
    return place == 0 and not cells[1].startswith(" ") and max(map(len, cells)) <= 60


def _refined(separator: str, lines: list[str], name: str) -> Dialect:
    whole = [line for line in lines[:-1] or lines if line.strip()]  # the last may be cut short
    dialect = Dialect(separator, quote=find_quote(whole, separator))
    if _is_from_write_table(whole, separator):
        dialect = replace(dialect, escaped=True)
        whole = [line.replace('\\"', '""') for line in whole]
    elif separator == "\t":
        # Database dumps quote nothing, so that a text may start with a quote of its own.
        has_stray_quotes = any(not _is_well_quoted(line, separator) for line in whole)
        if (
            has_stray_quotes
            and dialect.quote == '"'
            and len({line.count(separator) for line in whole}) == 1
        ):
            return replace(dialect, quoted=False)
    else:
        rows = _first_cells(whole, separator, name)
        seconds = [cells[1] for cells in rows if extent(cells) > 1]
        dialect = replace(dialect, padded=bool(seconds) and all(c[:1] == " " for c in seconds))
    dialect = _with_shape(dialect, top_records(parse(lines, dialect, name)))
    return replace(dialect, null_columns=null_columns(whole, separator, dialect.width))


def _is_from_write_table(lines: list[str], separator: str) -> bool:
    """It quotes the names, has none for the row names, and puts a backslash before a quote."""
    if len(lines) < 2 or not lines[0].startswith('"'):
        return False
    names, first = (re.sub(r'"(\\"|[^"])*"', "", line).count(separator) for line in lines[:2])
    doubles = re.compile(rf'[^\\"{re.escape(separator)}]""')
    has_row_names = first == names + 1 and lines[1].startswith('"')
    return (separator == " " or has_row_names) and not any(map(doubles.search, lines))


def _with_shape(dialect: Dialect, records: list[Record]) -> Dialect:
    """Adds the usual number of cells, and the fullest column whose values repeat as labels do."""
    width = max(multimode(len(record.cells) for record in records), default=0)
    profiles = {column: profile_of(records, column) for column in range(width)}
    sizes = {column: own.size for column, own in profiles.items() if own.is_categorical}
    column = max(sizes, key=sizes.__getitem__, default=0)
    labels = frozenset(profiles[column].counts if sizes else ())
    return replace(dialect, width=width, label_column=column, labels=labels)


def _is_well_quoted(line: str, separator: str) -> bool:
    try:
        next(csv.reader([line], delimiter=separator, strict=True))
    except csv.Error:
        return False
    return True
