"""Opening any source as a table. Its content decides the format, as extensions often lie."""

from collections.abc import Iterable

from wec.data.corpus import Columns
from wec.data.decoding import name_encoding, read_text
from wec.data.formats import (
    arff,
    delimited,
    doccano,
    fasttext,
    first_word,
    folder,
    json_records,
    label_studio,
    lines,
    matrices,
    prodigy,
    rasa,
    spacy_cats,
)
from wec.data.formats.dialect import find_dialect
from wec.data.options import Reading
from wec.data.sources import File, Folder
from wec.data.table import Hints, Table
from wec.data.values import caseless
from wec.errors import InputError
lazy from wec.data.formats import excel, parquet

_HEAD_CHARACTERS = 200_000
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARCHIVE_MARKS = (b"\xfd7zXZ", b"7z\xbc\xaf", b"BZh91AY", b"%PDF-")


def hints_from(reading: Reading, remembered: Columns | None, *, labelled: bool) -> Hints:
    names: Iterable[str | None] = (
        *reading.text,
        *(reading.label, reading.id, reading.group, reading.time, reading.weight),
        *((*remembered.text, remembered.label) if remembered else ()),
    )
    return Hints(
        names=frozenset(caseless(name) for name in names if name and not name.isdecimal()),
        needs_columns=labelled or any(name.isdecimal() for name in reading.text),
        encoding=reading.encoding,
        labelled=labelled,
    )


def open_table(source: File | Folder, hints: Hints) -> Table:
    """A labelling tool's export is known by its columns, whatever format it was saved in."""
    table = _open(source, hints)
    if label_studio.has_tasks(table):
        return label_studio.read_tasks(table, hints)
    if not hints.labelled:
        return table
    if label_studio.is_flat(table):
        return label_studio.read_flat(table)
    if prodigy.recognises(table):
        return prodigy.read(table, hints)
    if doccano.recognises(table):
        return doccano.read(table)
    return spacy_cats.read(table) if spacy_cats.recognises(table) else table


def _open(source: File | Folder, hints: Hints) -> Table:
    if isinstance(source, Folder):
        return folder.read(source, hints.encoding)
    if source.suffix == ".spacy":
        raise InputError(
            f"{source.name} is in spaCy's binary format, which wec does not read. "
            "Save each document's text and cats as JSON Lines."
        )
    with source.open() as stream:
        start = stream.read(8)
    if start.startswith(b"PAR1"):
        return parquet.read(source)
    if start.startswith(_WORKBOOK_MARKS):
        return excel.read(source, hints)
    encoding = None if start.startswith(_ARCHIVE_MARKS) else hints.encoding or name_encoding(source)
    if encoding is None:
        raise InputError(
            f"{source.name} is not in a format that wec reads. "
            "Give CSV, Excel, JSON, Parquet or plain text, as it is or as .gz or .zst."
        )
    table = _open_text(source, encoding, hints)
    if hints.encoding is None and not encoding.lower().startswith(("utf", "ascii")):
        table.notes.append(f"Read {source.name} as {encoding}. If that is wrong, use --encoding.")
    return table


def _open_text(file: File, encoding: str, hints: Hints) -> Table:
    head = read_text(file, encoding, _HEAD_CHARACTERS)
    if not head or (hints.needs_columns and not head.strip()):
        raise InputError(f"{file.name} is empty. Check the export.")
    if json_records.recognises(head, file.suffix):
        return json_records.read(file, encoding, head, hints)
    if fasttext.recognises(head):
        return fasttext.read(file, encoding)
    if arff.recognises(head):
        return arff.read(file, encoding, hints)
    if rasa.recognises(head, file.suffix):
        return rasa.read(file, encoding)
    if matrices.is_cluto(head, file.suffix):
        return matrices.read_cluto(file, encoding, head, hints)
    if matrices.is_svmlight(head, file.suffix):
        return matrices.read_svmlight(file, encoding)
    if first_word.recognises(head, hints):
        return first_word.read(file, encoding)
    if dialect := find_dialect(head, file, hints):
        return delimited.read(file, encoding, dialect, hints)
    return lines.read(file, encoding)
