"""CSV and TSV."""

import csv
import math
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, compress, count
from typing import BinaryIO

from wec.data import limits
from wec.data.decoding import read_lines
from wec.data.formats.quoting import blank_nulls
from wec.data.grid import check_width, grid_table
from wec.data.header import Record
from wec.data.output import Batch, Layout
from wec.data.sources import File
from wec.data.table import Hints, Table
from wec.data.values import as_text, caseless, encodable, is_number
from wec.errors import InputError

DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[\r\n]', re.IGNORECASE)
_FORMULA = re.compile(r"[\t\r\n]*[=+\-@]")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class Dialect:
    separator: str
    padded: bool = False  # a space follows every separator
    quoted: bool = True
    quote: str = '"'
    escaped: bool = False  # a quote in a cell is written \", as by R's write.table
    null_columns: frozenset[int] = frozenset()  # where a bare NA is a missing value
    # What the first rows are like, to tell stray quotes from a cell of several lines.
    width: int = 0
    label_column: int = 0
    labels: frozenset[str] = frozenset()  # caseless; none if no column's values repeat


def read(file: File, encoding: str, dialect: Dialect, hints: Hints) -> Table:
    notes: list[str] = []

    def records() -> Iterator[Record]:
        return parse(read_lines(file, encoding), dialect, file.name, notes)

    separator = dialect.separator + " " * dialect.padded
    return grid_table(file.name, records, hints, separator, notes, 0 in dialect.null_columns)


def parse(
    lines: Iterable[str], dialect: Dialect, name: str, notes: list[str] | None = None
) -> Iterator[Record]:
    """A row with broken quoting spoils its own line. It never swallows the rows after it."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_ROW_CHARACTERS + 1))
    rules = csv.reader(
        (),
        delimiter=dialect.separator,
        quotechar=dialect.quote,
        skipinitialspace=dialect.padded,
        quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
        strict=True,
    ).dialect
    source = (line.replace('\\"', '""') for line in lines) if dialect.escaped else iter(lines)
    quote, nulls = dialect.quote, dialect.null_columns
    again: deque[str] = deque()
    number = 0
    doubtful: float = 2 if dialect.separator == "\t" else 3  # lines of one cell that look like rows

    def feed(taken: list[str]) -> Iterator[str]:
        """A row's first line, then as many more as the reader asks for."""
        size = len(taken[0])
        yield taken[0]
        while line := again.popleft() if again else next(source, ""):
            if (size := size + len(line)) > limits.MAX_ROW_CHARACTERS:
                raise InputError(
                    f"Row {number} of {name} is longer than the limit of "
                    f"{limits.MAX_ROW_CHARACTERS:,} characters. Look for an unclosed quote."
                )
            taken.append(line)
            yield line

    def read_quoted(taken: list[str]) -> tuple[list[str], str]:
        nonlocal doubtful
        try:
            cells = next(csv.reader(feed(taken), rules))
        except csv.Error:  # `suppress` is too slow for every row
            pass
        else:
            if len(taken) == 1 and len(cells) >= dialect.width:
                return cells, ""
            rows = _whole_rows(taken, dialect)
            if not _are_swallowed(rows, cells, dialect):
                if notes is not None and len(rows) >= doubtful:
                    doubtful = math.inf  # one note is enough
                    notes.append(
                        f"Row {number} of {name} has a quoted cell of {len(taken):,} lines that "
                        "look like rows. It was read as one text. Check its quotes."
                    )
                return cells, ""
        again.extendleft(reversed(taken[1:]))
        del taken[1:]
        return _misquoted(taken[0], dialect)

    while line := again.popleft() if again else next(source, ""):
        number += 1
        if number == 1 and DECLARED_SEPARATOR.fullmatch(line.rstrip("\r\n") + "\n"):
            continue
        taken = [line]
        if quote in line or dialect.padded:
            cells, problem = read_quoted(taken)
        else:  # several times faster than the csv module
            bare = line.rstrip("\r\n")
            cells, problem = bare.split(dialect.separator) if bare else [], ""
        if nulls and ("NA" in cells or "NULL" in cells):
            blank_nulls(cells, "".join(taken), dialect.separator, nulls)
        if len(cells) > dialect.width:
            check_width(cells, number, name)
        yield Record(number, cells, problem)


def _whole_rows(lines: list[str], dialect: Dialect) -> list[list[str]]:
    """The lines that have a cell for each column if quotes are ignored, provided that most do."""
    in_prose = dialect.separator != "\t" and not dialect.padded  # there, a space follows a comma
    separator = re.compile(re.escape(dialect.separator) + "(?! )" * in_prose)
    split = [separator.split(line.rstrip("\r\n")) for line in lines if line.strip()]
    rows = [cells for cells in split if len(cells) == dialect.width > 1]
    return rows if 2 * len(rows) > len(split) else []


def _are_swallowed(rows: list[list[str]], cells: list[str], dialect: Dialect) -> bool:
    """Whether two stray quotes made one row, `cells`, of these. Their labels give them away."""
    is_tsv = dialect.separator == "\t"
    if not (rows and dialect.labels):
        return is_tsv and bool(rows)  # hardly any text has the same tabs in most of its lines
    column = dialect.label_column
    known = dialect.labels | set(map(caseless, cells[column : column + 1])) - {""}
    labels = [label for row in rows if (label := caseless(row[column])) in known]
    if not is_tsv and len(labels) < 3 and any(map(is_number, labels)):
        return False  # a line of a text may well end in 4,5
    return 2 * len(labels) > len(rows)


def _misquoted(line: str, dialect: Dialect) -> tuple[list[str], str]:
    line, quote = line.rstrip("\r\n"), dialect.quote
    if f"\\{quote}" in line and line.replace(f"\\{quote}", "").count(quote) % 2 == 0:
        reader = csv.reader([line], delimiter=dialect.separator, quotechar=quote, escapechar="\\")
        return next(reader), ""
    cells = line.split(dialect.separator)
    if dialect.separator == "\t" and quote == '"':
        return cells, ""
    if quote == '"' and line.count(quote) % 2:  # an odd single quote is an apostrophe
        return cells, "has a quote that is never closed"
    # Quotes inside a text were not doubled. Only a pair around a whole cell is quoting.
    separator = re.escape(dialect.separator)
    cell = rf"(?:^|{separator})(?: ?{quote}(.*?){quote} *(?={separator}|$)|([^{separator}]*))"
    return [inside or bare for inside, bare in re.findall(cell, line)], ""


def write(stream: BinaryIO, layout: Layout, batches: Iterable[Batch], separator: str = ",") -> None:
    """Quotes as the csv module does, which takes as long to write a text as a model to label it."""
    to_terminal = stream.isatty()

    def cells(batch: Batch, name: str) -> list[str]:
        texts = [v if type(v := row.get(name)) is str else as_text(v) for row in batch]
        if layout.escape_formulas:
            for at in compress(count(), map(_FORMULA.match, texts)):
                texts[at] = texts[at] if is_number(texts[at]) else "'" + texts[at]
        if to_terminal:
            texts = [_CONTROL.sub(lambda found: repr(found[0])[1:-1], text) for text in texts]
        return [
            '"' + text.replace('"', '""') + '"'
            if separator in text or '"' in text or "\n" in text or "\r" in text
            else text
            for text in texts
        ]

    for batch in chain([[{name: name for name in layout.columns}]], filter(None, batches)):
        rows = zip(*(cells(batch, name) for name in layout.columns), strict=True)
        lines = [line or '""' for line in map(separator.join, rows)]
        stream.write(encodable("\n".join([*lines, ""])).encode())
        stream.flush()
