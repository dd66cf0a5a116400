"""Plain lines, one text each."""

import sys
from collections.abc import Iterable, Iterator

from wec.data.decoding import bounded_lines, decoded, read_lines
from wec.data.sources import File
from wec.data.table import Row, Table


def read(file: File, encoding: str) -> Table:
    return Table(file.name, ["text"], lambda: _rows(read_lines(file, encoding)))


def read_standard_input(encoding: str | None) -> Table:
    """A table whose rows can be read only once."""
    name = "standard input"

    def rows() -> Iterator[Row]:
        with decoded(sys.stdin.buffer, encoding or "utf-8", name) as text:
            yield from _rows(bounded_lines(text, name))

    return Table(name, ["text"], rows)


def _rows(lines: Iterable[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        yield Row(number, {"text": line.rstrip("\r\n")})
