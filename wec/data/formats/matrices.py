"""Term-count matrices whose columns are numbers: CLUTO's and svmlight's."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, repeat

from wec.data import term_counts
from wec.data.decoding import name_encoding, read_lines
from wec.data.sources import File, unpacked_name
from wec.data.table import Hints, Row, Table
from wec.errors import InputError

_NUMBER = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
_CLUTO_SHAPE = re.compile(r"[ \t]*(\d+)[ \t]+(\d+)([ \t]+\d+)?[ \t]*(?:[\r\n]|$)", re.ASCII)
_SVMLIGHT_ROW = re.compile(rf"\S+(?:\s+qid:\d+)?(?:\s+\d+:{_NUMBER})+", re.ASCII)
_SVMLIGHT_SUFFIXES = (".svm", ".svmlight", ".libsvm")


def is_cluto(head: str, suffix: str) -> bool:
    """The first line counts the rows, the columns and, unless the matrix is dense, the values."""
    if not (shape := _CLUTO_SHAPE.match(head)):
        return False
    is_figures = re.fullmatch(r"[\d\s.]*", head) and len(head.split()) > 3
    return suffix == ".mat" or bool(
        is_figures and (shape[3] or len(head.splitlines()[1].split()) == int(shape[2]) > 2)
    )


def is_svmlight(head: str, suffix: str) -> bool:
    lines = head.splitlines()
    lines = [_uncommented(line) for line in (lines[:-1] or lines)[:40]]  # the last may be cut
    rows = [line for line in lines if len(line.split()) > 1]
    # A table of times, such as `late 10:30`, never has several pairs in a row.
    has_pairs = any(row.count(":") > 1 for row in rows)
    looks_so = has_pairs and all(map(_SVMLIGHT_ROW.fullmatch, rows))
    return looks_so or (suffix in _SVMLIGHT_SUFFIXES and bool(rows))


def class_file(file: File) -> File | None:
    """CLUTO keeps the labels of NAME.mat in NAME.mat.rclass."""
    for ending in (".rclass", ".rclass.gz", ".rclass.zst"):
        path, name = (unpacked_name(each) + ending for each in (file.path, file.name))
        if file.suffix == ".mat" and file.filesystem.isfile(path):
            return replace(file, path=path, name=name)
    return None


def read_cluto(file: File, encoding: str, head: str, hints: Hints) -> Table:
    size, width, *values = map(int, head.splitlines()[0].split())
    pairs = _cluto_pairs if values else partial(_dense_pairs, width)
    classes = class_file(file)
    if hints.needs_columns and not classes:
        raise InputError(
            f"{file.name} is a CLUTO matrix without labels. "
            "Name it NAME.mat, and put one label a line in NAME.mat.rclass beside it."
        )

    def rows() -> Iterator[Row]:
        lines = read_lines(file, encoding)
        next(lines)
        found = 0
        for number, (line, label) in enumerate(zip(lines, labels(), strict=False), 2):
            if found < size or line.strip():  # an empty line is a row without terms
                found += 1
                yield count_row(number, pairs, line, label)
        if found != size:
            raise InputError(f"{file.name} announces {size:,} rows but has {found:,}. Mend it.")

    def labels() -> Iterable[str | None]:
        if not classes:
            return repeat(None)
        lines = read_lines(classes, hints.encoding or name_encoding(classes) or encoding)
        names = [line.strip() for line in lines]
        if len(names) < size or any(names[size:]):
            raise InputError(
                f"{classes.name} has {len(names):,} labels for {size:,} rows. Give one for each."
            )
        return chain(names, repeat(None))

    return Table(file.name, [term_counts.COLUMN, *["label"] * bool(classes)], rows)


def read_svmlight(file: File, encoding: str) -> Table:
    def rows() -> Iterator[Row]:
        for number, line in enumerate(read_lines(file, encoding), 1):
            if fields := _uncommented(line).split():
                label = "" if ":" in fields[0] else fields.pop(0).removeprefix("+")
                labels = label.split(",") if "," in label else label
                yield count_row(number, _svmlight_pairs, " ".join(fields), labels)

    return Table(file.name, [term_counts.COLUMN, "label"], rows)


def count_row(
    number: int, parse: Callable[[str], list[tuple[str, float]]], line: str, label: object
) -> Row:
    cells = {term_counts.COLUMN: ""} | ({} if label is None else {"label": label})
    try:
        pairs = parse(line)
    except ValueError, LookupError:
        return Row(number, cells, "is not a list of columns and their counts")
    try:
        return Row(number, cells | {term_counts.COLUMN: term_counts.spell(pairs)})
    except ValueError as error:
        return Row(number, cells, str(error))


def _cluto_pairs(line: str) -> list[tuple[str, float]]:
    fields = line.split()
    return _numbered(zip(fields[::2], fields[1::2], strict=True))


def _dense_pairs(width: int, line: str) -> list[tuple[str, float]]:
    pairs = zip(range(1, width + 1), map(float, line.split()), strict=True)
    return [(term_counts.numbered_term(column), count) for column, count in pairs if count]


def _svmlight_pairs(line: str) -> list[tuple[str, float]]:
    return _numbered(field.split(":") for field in line.split() if not field.startswith("qid:"))


def _numbered(pairs: Iterable[Iterable[str]]) -> list[tuple[str, float]]:
    counts = sorted((int(column), float(count)) for column, count in pairs)
    if counts and counts[0][0] < 0:
        raise ValueError("a column's number is negative")
    return [(term_counts.numbered_term(column), count) for column, count in counts]


def _uncommented(line: str) -> str:
    return line.partition("#")[0].strip()
