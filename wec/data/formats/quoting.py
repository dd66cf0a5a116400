"""What a CSV file's quotes say: which mark it quotes with, and whether a bare NA is missing."""

import re

from wec.data.values import is_figures

_NULLS = ("NA", "NULL")
_LITERALS = frozenset({*_NULLS, "", "TRUE", "FALSE", "NaN", "Inf", "-Inf", "\\N"})
_QUOTED = re.compile(r'"[^"]*"')


def find_quote(lines: list[str], separator: str) -> str:
    """A text may be in single quotes of its own, so they must protect something or be the rule."""
    edge = re.escape(separator) + r"\r\n"
    single = re.compile(_cell("'", rf"[^'\r\n]|'(?![{edge}])", edge))
    if not single.search(text := "".join(lines)):
        return '"'
    text, doubles = re.subn(_cell('"', '[^"]|""', edge), '"', text)
    singles = single.findall(text)
    if len(singles) <= doubles:
        return '"'
    protects = any(separator in cell or re.search(r"\w''\w", cell) for cell in singles)
    return "'" if protects or 2 * len(singles) > len(lines) else '"'


def _cell(quote: str, inside: str, edge: str) -> str:
    """The pattern of a whole quoted cell. It starts with the quote, which is quick to find."""
    return f"{quote}(?<![^{edge}]{quote})((?:{inside}){{1,10000}}+){quote}(?![^{edge}])"


def null_columns(lines: list[str], separator: str, width: int) -> frozenset[int]:
    """The columns in which a word is always quoted, as by R, so that a bare NA is no word."""
    text, edge = "".join(lines), re.escape(separator) + r"\r\n"
    if not re.search(_cell('"', f'[^"{edge}]', edge), text):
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
