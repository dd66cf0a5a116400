"""JSON and JSON Lines."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, BinaryIO

from wec.data import limits
from wec.data.decoding import decoded, read_lines, read_text
from wec.data.formats import spacy_cats
from wec.data.header import count_known_names
from wec.data.output import Batch, Layout
from wec.data.profile import LABEL_NAMES, Profile
from wec.data.sources import File
from wec.data.table import Hints, Row, Table, first_rows
from wec.data.values import as_text, caseless, encodable
from wec.errors import InputError

_LINES_SUFFIXES = (".jsonl", ".ndjson")
_START = re.compile(r'\s*(\{\s*"[^\r\n]*?"\s*:|\[\s*(\{\s*"|(\[\s*)?"[^\r\n]*?"\s*[,\]]))')
_OPENING_LINE = re.compile(r'^[ \t]*(\{\s*["\']|\[\s*[{"\]])', re.MULTILINE)
_STRING_LINE = re.compile(r'"([^"\\]|\\.)*"[\r\n]')
_PAIR_LINE = re.compile(r'\["(?:[^"\\]|\\.)*",\s*\{\s*"cats"')
_OBJECTS_ON_LINES = re.compile(r"\}[ \t]*[\r\n]\s*\{")


def recognises(head: str, suffix: str) -> bool:
    if suffix in _LINES_SUFFIXES and _STRING_LINE.match(head):
        return True
    # Where the name says JSON, a damaged first line should be reported as such.
    is_named = suffix in (".json", *_LINES_SUFFIXES)
    return bool(_START.match(head) or (is_named and _OPENING_LINE.search(head)))


def read(file: File, encoding: str, head: str, hints: Hints) -> Table:
    is_lines = file.suffix in _LINES_SUFFIXES or _OBJECTS_ON_LINES.search(head)
    is_document = re.match(r"\s*(\[|\{[ \t]*[\r\n])", head) and not _PAIR_LINE.match(head)
    if is_lines and not is_document:
        table = _table(file.name, lambda: _line_rows(read_lines(file, encoding)))
        return _with_late_keys(table, hints, _blocks(file, encoding))
    whole = replace(file, max_bytes=min(file.max_bytes, limits.MAX_JSON_DOCUMENT_BYTES))
    text = read_text(whole, encoding)
    try:
        document = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file.name} is not valid JSON ({error}). Mend it there.") from error
    records = _records(document, file.name, hints)
    table = _table(file.name, lambda: (_row(*numbered) for numbered in enumerate(records, 1)))
    return _with_late_keys(table, hints, [text])


def _table(name: str, rows: Callable[[], Iterator[Row]]) -> Table:
    return _with_columns(Table(name, [], rows))


def _with_columns(table: Table) -> Table:
    keys = (key for row in table.sample if not row.problem for key in row.cells)
    table.columns = list(dict.fromkeys(keys))
    if not table.columns:
        raise InputError(
            f"{table.name} has no JSON records. Give an array of objects, or one a line."
        )
    return table


def _with_late_keys(table: Table, hints: Hints, blocks: Iterable[str]) -> Table:
    """Unlabelled records often lack the label's key, and they may fill the whole sample.

    `blocks` are the file's text, which is much quicker to search than to parse.
    """
    known = set(map(caseless, table.columns))
    missing = hints.names - known or ({"label"} if known.isdisjoint(LABEL_NAMES) else set())
    if not (hints.labelled and missing):
        return table
    profiles = (Profile(row.cells.get(name) for row in table.sample) for name in table.columns)
    if any(own.is_categorical and len(own.counts) > 1 for own in profiles) and not any(
        f'"{name}"' in block for block in map(str.lower, blocks) for name in missing
    ):
        return table
    early = set(table.columns)
    late = (row for row in table.rows() if not (row.problem or row.cells.keys() <= early))
    table.sample += first_rows(late, lambda row: row.cells.values())
    return _with_columns(table)


def _blocks(file: File, encoding: str) -> Iterator[str]:
    with file.open() as stream, decoded(stream, encoding, file.name) as text:
        while block := text.read(limits.MEBIBYTE):
            yield block + text.readline(limits.MEBIBYTE)


def _line_rows(lines: Iterable[str]) -> Iterator[Row]:
    decode = json.JSONDecoder(strict=False).decode  # `loads` would build one for each line
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield _row(number, decode(line))
            except ValueError, RecursionError:
                yield Row(number, {"unparsed": line.rstrip("\r\n")}, "is not valid JSON")


def _row(number: int, record: Any) -> Row:
    if isinstance(record, dict):
        return Row(number, record)
    if isinstance(record, str):
        return Row(number, {"text": record})
    match record:
        case [str() as text, {"cats": _} as annotations]:  # as in spaCy's training loops
            return Row(number, {"text": text} | annotations)
    return Row(number, {"unparsed": json.dumps(record)}, "is not a JSON object")


def _records(document: Any, name: str, hints: Hints) -> list[Any]:
    """The records of an array, of an object that wraps one, or of a layout that pandas writes."""
    if not isinstance(document, dict):
        return spacy_cats.records(document) if isinstance(document, list) else [document]
    match document:
        case {"rasa_nlu_data": {"common_examples": list() as examples}}:
            return examples
    values = list(document.values())
    if isinstance(document.get("columns"), list) and _is_list_of(list, document.get("data")):
        keys = list(map(as_text, document["columns"]))
        return [dict(zip(keys, cells, strict=False)) for cells in document["data"]]
    arrays = [key for key, value in document.items() if _is_list_of(dict, value)]
    is_record = isinstance(document.get("text"), str)
    if len(arrays) > 1 and not is_record:
        raise InputError(f"{name} holds several arrays of records. Save the one to read alone.")
    if arrays and not is_record:
        return document[arrays[0]]
    if _is_list_of(list, values) and len(set(map(len, values))) == 1:
        return [dict(zip(document, cells, strict=True)) for cells in zip(*values, strict=True)]
    if _is_list_of(dict, values):
        if not count_known_names(list(document), hints) and len(values) > len(values[0]):
            return values  # records by their id
        index = dict.fromkeys(row for column in values for row in column)
        return [{key: column.get(row) for key, column in document.items()} for row in index]
    return [document]


def _is_list_of(kind: type, value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, kind) for v in value)


def write_lines(stream: BinaryIO, layout: Layout, batches: Iterable[Batch]) -> None:
    for batch in batches:
        stream.write(b"".join(_encoded(row) + b"\n" for row in batch))


def write_array(stream: BinaryIO, layout: Layout, batches: Iterable[Batch]) -> None:
    stream.write(b"[")
    for place, batch in enumerate(batches):
        stream.write((b",\n" if place else b"\n") + b",\n".join(map(_encoded, batch)))
    stream.write(b"\n]\n")


def _encoded(row: dict[str, Any]) -> bytes:
    valid = {key: None if isinstance(v, float) and math.isnan(v) else v for key, v in row.items()}
    return encodable(json.dumps(valid, ensure_ascii=False, default=as_text)).encode()
