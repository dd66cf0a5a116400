"""Weka's ARFF, sparse or dense: a table if it has a string attribute, and else term counts.

SciPy's reader takes no strings or sparse rows, and holds the whole file.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from wec.data import term_counts
from wec.data.decoding import read_lines
from wec.data.formats.matrices import count_row
from wec.data.sources import File
from wec.data.table import Hints, Row, Table, unique_names
from wec.data.values import encodable, listed, quoted
from wec.errors import InputError

_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_VALUE = re.compile(rf"{_QUOTED}|[^\s,]+")
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*+")
_WEIGHT = re.compile(r"[\s,]\{\s*([\d.]+(?:[eE][-+]?\d+)?)\s*\}$")
_ESCAPES = frozendict(n="\n", r="\r", t="\t")
_MISSING = "?"


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: str  # numeric, nominal, string or date
    omitted: str  # the value where a sparse row leaves it out


def recognises(head: str) -> bool:
    lines = (line.strip() for line in head.splitlines())
    first = next((line for line in lines if line and not line.startswith("%")), "")
    return bool(re.match(r"@relation\s", first, re.IGNORECASE)) and "@attribute" in head.lower()


def read(file: File, encoding: str, hints: Hints) -> Table:
    attributes, start = _read_header(file, encoding)
    nominal = [place for place, each in enumerate(attributes) if each.kind == "nominal"]
    strings = [place for place, each in enumerate(attributes) if each.kind == "string"]
    if strings:
        names = unique_names(each.name for each in attributes)
    else:
        _check_counts(attributes, file.name)
        names = [term_counts.COLUMN, *["label"] * len(nominal)]
    terms = [term_counts.named_term(encodable(each.name)) for each in attributes]

    def data() -> Iterator[tuple[int, str]]:
        return (each for each in _lines(file, encoding) if each[0] > start)

    def text_row(number: int, line: str) -> Row:
        try:
            values = _values(line, len(attributes))
        except ValueError:
            return Row(number, {"unparsed": line}, "does not have one value for each attribute")
        cells = (_value(values.get(place, each.omitted)) for place, each in enumerate(attributes))
        return Row(number, dict(zip(names, cells, strict=True)))

    def counts_row(number: int, line: str) -> Row:
        try:
            values = _values(line, len(attributes))
        except ValueError:
            return Row(
                number, {term_counts.COLUMN: ""}, "is not a list of columns and their counts"
            )
        label = _value(values.pop(nominal[0], attributes[nominal[0]].omitted)) if nominal else None
        return count_row(
            number, lambda _: [(terms[at], float(count)) for at, count in values.items()], "", label
        )

    def rows() -> Iterator[Row]:
        for number, line in data():
            found = _weight(line)
            row = (text_row if strings else counts_row)(number, line[: found and found.start()])
            row.cells.update(dict.fromkeys(weights, found[1] if found else "1"))
            yield row

    weights = unique_names([*names, "weight"])[-1:] * any(_weight(line) for _, line in data())
    table = Table(file.name, names + weights, rows)
    if strings:
        table.label_columns = [names[place] for place in nominal]
        table.text_column = names[strings[0]] if len(strings) == 1 else None
    if weights and hints.labelled and weights[0] not in hints.names:
        table.notes.append(f"{file.name} has row weights. `--weight {weights[0]}` uses them.")
    return table


def _weight(line: str) -> re.Match[str] | None:
    return _WEIGHT.search(line, max(0, line.rfind("{") - 1)) if line.endswith("}") else None


def _values(line: str, size: int) -> dict[int, str]:
    """A row's values as written, by attribute."""
    line = line.rstrip(", \t")
    if not line.startswith("{"):
        return dict(zip(range(size), _VALUE.findall(line), strict=True))
    fields = _VALUE.findall(line[1:-1])
    values = dict(zip(map(int, fields[::2]), fields[1::2], strict=True))
    is_whole = line.endswith("}") and len(fields) == 2 * len(values)
    if not (is_whole and all(0 <= place < size for place in values)):
        raise ValueError("the row does not fit the header")
    return values


def _read_header(file: File, encoding: str) -> tuple[list[_Attribute], int]:
    """The attributes, and the number of the @data line."""
    attributes: list[_Attribute] = []
    for number, line in _lines(file, encoding):
        if line.lower().startswith("@data"):
            return attributes, number
        if found := _ATTRIBUTE.match(line):
            name, kind = _unquoted(found[1]), found[2]
            if kind.startswith("{"):
                first = (_VALUE.findall(kind.strip("{} ")) or [_MISSING])[0]
                attributes.append(_Attribute(name, "nominal", first))
            elif kind.lower().startswith(("numeric", "integer", "real")):
                attributes.append(_Attribute(name, "numeric", "0"))
            elif known := re.match("string|date", kind.lower()):
                attributes.append(_Attribute(name, known[0], _MISSING))
            else:
                raise InputError(
                    f"The attribute {quoted(name)} of {file.name} has the type {quoted(kind)}, "
                    "which wec does not read. Remove it."
                )
    raise InputError(f"{file.name} has no @data line. Check the export.")


def _check_counts(attributes: list[_Attribute], name: str) -> None:
    others = [each for each in attributes if each.kind != "numeric"]
    if len(others) > 1 or any(each.kind == "date" for each in others):
        raise InputError(
            f"{name} holds term counts, but has several nominal attributes or a date: "
            f"{listed(each.name for each in others)}. Keep only the class."
        )


def _lines(file: File, encoding: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(read_lines(file, encoding), 1):
        if "%" in line and (code := _BEFORE_COMMENT.match(line)):
            line = code[0]
        if line := line.strip():
            yield number, line


def _value(written: str) -> str | None:
    return None if written == _MISSING else _unquoted(written)


def _unquoted(value: str) -> str:
    if not re.fullmatch(_QUOTED, value):
        return value
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), value[1:-1])
