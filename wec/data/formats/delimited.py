"""CSV and TSV."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import BinaryIO

from wec.data import limits
from wec.data.decoding import read_lines
from wec.data.grid import check_width, grid_table
from wec.data.header import Record
from wec.data.output import Batch, Layout
from wec.data.sources import File
from wec.data.table import Hints, Table
from wec.data.values import as_text, encodable, is_number
from wec.errors import InputError

DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[\r\n]', re.IGNORECASE)
_FORMULA = re.compile(r"[\t\r\n]*[=+\-@]")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class Dialect:
    separator: str
    padded: bool = False  # a space follows every separator
    quoted: bool = True


def read(file: File, encoding: str, dialect: Dialect, hints: Hints) -> Table:
    def records() -> Iterator[Record]:
        return parse(read_lines(file, encoding), dialect, file.name)

    return grid_table(file.name, records, hints, dialect.separator + " " * dialect.padded)


def parse(lines: Iterable[str], dialect: Dialect, name: str) -> Iterator[Record]:
    """A row with broken quoting spoils its own line. It never swallows the rows after it."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_ROW_CHARACTERS + 1))
    source = iter(lines)
    again: deque[str] = deque()
    taken: list[str] = []  # the lines of the row being read
    number = 0

    def feed() -> Iterator[str]:
        size = 0
        while line := again.popleft() if again else next(source, ""):
            size = size + len(line) if taken else len(line)
            if size > limits.MAX_ROW_CHARACTERS:
                raise InputError(
                    f"Row {number + 1} of {name} is longer than the limit of "
                    f"{limits.MAX_ROW_CHARACTERS:,} characters. Look for an unclosed quote."
                )
            taken.append(line)
            yield line

    while True:
        reader = csv.reader(
            feed(),
            delimiter=dialect.separator,
            skipinitialspace=dialect.padded,
            quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
            strict=True,
        )
        try:
            for cells in reader:
                number += 1
                check_width(cells, number, name)
                if number > 1 or not DECLARED_SEPARATOR.fullmatch(taken[0].rstrip("\r\n") + "\n"):
                    yield Record(number, cells)
                taken.clear()
            return
        except csv.Error:
            number += 1
            cells, problem = _misquoted(taken[0], dialect)
            check_width(cells, number, name)
            yield Record(number, cells, problem)
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def _misquoted(line: str, dialect: Dialect) -> tuple[list[str], str]:
    line = line.rstrip("\r\n")
    if '\\"' in line and line.replace('\\"', "").count('"') % 2 == 0:
        return next(csv.reader([line], delimiter=dialect.separator, escapechar="\\")), ""
    cells = line.split(dialect.separator)
    if dialect.separator == "\t":
        return cells, ""
    if line.count('"') % 2:
        return cells, "has a quote that is never closed"
    # Quotes inside a text were not doubled. Only a pair around a whole cell is quoting.
    separator = re.escape(dialect.separator)
    cell = rf'(?:^|{separator}) ?"(.*?)" *(?={separator}|$)|(?:^|{separator})([^{separator}]*)'
    return [inside or bare for inside, bare in re.findall(cell, line)], ""


def write(stream: BinaryIO, layout: Layout, batches: Iterable[Batch], separator: str = ",") -> None:
    to_terminal = stream.isatty()

    def cell(value: object) -> str:
        text = as_text(value)
        if layout.escape_formulas and _FORMULA.match(text) and not is_number(text):
            text = "'" + text
        return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text) if to_terminal else text

    def write_rows(rows: Iterable[Iterable[object]]) -> None:
        lines = _Lines()
        csv.writer(lines, delimiter=separator).writerows(map(cell, row) for row in rows)
        stream.write(encodable("".join(lines)).encode())
        stream.flush()

    write_rows([layout.columns])
    for batch in batches:
        write_rows(map(row.get, layout.columns) for row in batch)


class _Lines(list[str]):
    """Ends rows with LF. Asked for that itself, the csv module would leave a lone CR unquoted."""

    def write(self, line: str) -> None:
        self.append(line.removesuffix("\r\n") + "\n")
