"""Reading a whole training set."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence

from wec.data import limits, term_counts
from wec.data.corpus import Corpus
from wec.data.examples import Example, Examples
from wec.data.formats.matrices import class_file
from wec.data.label_map import find_label_map
from wec.data.labels import (
    check_not_an_id,
    check_not_continuous,
    check_one_label_each,
    merge_spellings,
)
from wec.data.options import Reading
from wec.data.sources import File, Folder, files_of, find_sources
from wec.data.times import parse_times
from wec.data.values import caseless, counted, quoted
from wec.errors import InputError
from wec.target.target import Target


def read_corpus(sources: Sequence[str], reading: Reading) -> Corpus:
    """The validated rows of all the sources. The first note names the chosen columns."""
    found = find_sources(sources, limits.MAX_TRAINING_BYTES)
    examples = Examples(found, reading)
    usable = examples.usable(examples.latest(_within_memory(examples)))
    rows = list(_within_class_limit(usable, examples))
    if not rows or examples.columns is None:
        raise examples.nothing_usable()

    def where(index: int) -> str:
        return rows[index].where

    notes = examples.notes()
    labels = merge_spellings([row.label for row in rows], notes)
    check_not_continuous(labels, examples.columns.label)
    check_one_label_each(labels, where, examples.label_map.targets)
    check_not_an_id(labels, examples.columns.label)
    return Corpus(
        texts=[row.text for row in rows],
        target=Target.of(labels),
        groups=_groups(rows, notes) if reading.group else None,
        times=parse_times([row.time for row in rows], where) if reading.time else None,
        weights=_weights(rows, notes) if reading.weight else None,
        files=_files(rows, found),
        numbers=[row.number for row in rows],
        columns=examples.columns,
        notes=notes,
        are_counts=examples.columns.text == (term_counts.COLUMN,),
    )


def _files(rows: Sequence[Example], found: Sequence[File | Folder]) -> list[str]:
    """In a folder of texts, each row is a file of its own."""
    folders = {source.name: source.files for source in found if isinstance(source, Folder)}
    return [
        f"{row.source.rstrip('/')}/{folders[row.source][row.number - 1].name}"
        if row.source in folders
        else row.source
        for row in rows
    ]


def _within_memory(examples: Iterable[Example]) -> Iterator[Example]:
    size = 0
    for count, example in enumerate(examples, 1):
        size += example.text.__sizeof__()  # much quicker than sys.getsizeof
        if count > limits.MAX_TRAINING_ROWS or size > limits.MAX_TRAINING_BYTES:
            raise InputError(
                f"{example.where} is past the training limit of {limits.MAX_TRAINING_ROWS:,} rows "
                f"or {limits.describe_size(limits.MAX_TRAINING_BYTES)} of text. Train on a sample."
            )
        yield example


def _within_class_limit(rows: Iterable[Example], examples: Examples) -> Iterator[Example]:
    spellings: set[str] = set()
    classes: set[str] = set()
    for row in rows:
        if row.label not in spellings:
            spellings.add(row.label)
            classes.add(caseless(row.label))
            if len(classes) > limits.MAX_CLASSES and examples.columns:
                check_not_continuous(sorted(spellings), examples.columns.label)
                raise InputError(
                    f"{row.where} is past the limit of {limits.MAX_CLASSES:,} classes. If the "
                    f"label column {quoted(examples.columns.label)} is an id, change --label."
                )
        yield row


def _groups(rows: Sequence[Example], notes: list[str]) -> list[str]:
    if missing := sum(not row.group for row in rows):
        notes.append(f"Found {counted(missing, 'row')} without a group. Each stands alone.")
    # No real group starts with a space.
    return [row.group or f" {index}" for index, row in enumerate(rows)]


def _weights(rows: Sequence[Example], notes: list[str]) -> list[float]:
    if missing := sum(not row.weight for row in rows):
        notes.append(f"Found {counted(missing, 'row')} without a weight. Each has the weight 1.")
    return [row.weight_value for row in rows]


def content_digest(sources: Sequence[str], reading: Reading) -> str:
    """A digest of every input's bytes, and of the parts of their names that affect the reading."""
    found = find_sources(sources, limits.MAX_TRAINING_BYTES)
    parts: list[object] = [
        [(file.name, _file_digest(file)) for file in files_of([source])]
        if isinstance(source, Folder)
        else (source.suffix, source.sheet, _file_digest(source))
        for source in found
    ]
    for source in found:
        if isinstance(source, File) and (labels := class_file(source)):
            parts.append({"labels": _file_digest(labels)})
    if reading.label_map:
        label_map = find_label_map(reading.label_map)
        parts.append({"label map": (label_map.suffix, _file_digest(label_map))})
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _file_digest(file: File) -> str:
    digest = hashlib.sha256()
    with file.open_packed() as stream:
        while block := stream.read(limits.MEBIBYTE):
            digest.update(block)
    return digest.hexdigest()
