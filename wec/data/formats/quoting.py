"""What a CSV file's quotes say: which mark it quotes with, and whether a bare NA is missing."""

import re

from wec.data.values import is_figures

_NULLS = ("NA", "NULL")
_LITERALS = frozenset({*_NULLS, "", "TRUE", "FALSE", "NaN", "Inf", "-Inf", "\\N"})
_QUOTED = re.compile(r'"[^"]*"')


def find_quote(lines: list[str], separator: str) -> str:
    """A text may be in single quotes of its own, so they must protect something or be the rule."""
    text, edge = "".join(lines), re.escape(separator) + r"\r\n"
    singles = re.findall(rf"(?<![^{edge}])'((?:[^'\r\n]|'(?![{edge}]))*)'(?![^{edge}])", text)
    if not singles or len(singles) <= len(re.findall(rf'(?<![^{edge}])"', text)):
        return '"'
    protects = any(separator in cell or "''" in cell for cell in singles)
    return "'" if protects or 2 * len(singles) > len(lines) else '"'


def null_columns(lines: list[str], separator: str, width: int) -> frozenset[int]:
    """The columns in which a word is always quoted, as by R, so that a bare NA is no word."""
    text, edge = "".join(lines), re.escape(separator) + r"\r\n"
    if not re.search(rf'(?<![^{edge}])"[^"{edge}]+"(?![^{edge}])', text):
        return frozenset()  # it quotes only where it must
    split = (line.split(separator) for line in _QUOTED.sub('"', text).splitlines()[1:])
    rows = [cells for cells in split if len(cells) == width]
    return frozenset(
        column
        for column, cells in enumerate(zip(*rows, strict=True))
        if all('"' in cell or cell in _LITERALS or is_figures(cell) for cell in set(cells))
    )


def blank_nulls(cells: list[str], raw: str, separator: str, columns: frozenset[int]) -> None:
    bare = _QUOTED.sub('"', raw).rstrip("\r\n").split(separator)
    for column, cell in enumerate(cells):
        is_null = column in columns and cell in _NULLS
        if is_null and (f'"{cell}"' not in raw or bare[column : column + 1] == [cell]):
            cells[column] = ""
