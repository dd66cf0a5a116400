"""The one shape that every format is read into."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from wec.data import limits
from wec.data.values import as_text, caseless

SAMPLE_ROWS = 1000
REJECTED = "rejected"  # an annotation with this fault is a vote against its label
_SURROGATE = re.compile("[\ud800-\udfff]")


class Annotation(NamedTuple):
    """Says whose answer a row of a labelling tool's export is, and to which text."""

    task: Hashable
    annotator: Hashable
    fault: str = ""  # why it is not to be learnt from, such as "cancelled"


class Row(NamedTuple):
    number: int  # from 1, as a spreadsheet or an editor shows it
    cells: dict[str, Any]  # by column name; a row may lack a column or have one more
    problem: str = ""  # why the row is unusable, worded to follow "Row 7 "
    annotation: Annotation | None = None


@dataclass(frozen=True)
class Hints:
    """What the caller knows that helps to recognise a file's format and header."""

    names: frozenset[str] = frozenset()  # folded names of the columns asked for
    needs_columns: bool = True  # false where plain lines would do
    encoding: str | None = None
    labelled: bool = False  # whether the labels are wanted


@dataclass
class Table:
    name: str
    columns: list[str]
    rows: Callable[[], Iterator[Row]]  # each call starts again from the top
    has_header: bool = True
    notes: list[str] = field(default_factory=list)  # complete once the rows have been read
    arrow_types: dict[str, Any] = field(default_factory=dict)
    # What the format knows about its columns.
    text_column: str | None = None
    label_columns: list[str] = field(default_factory=list)  # the label is in one of these
    class_names: dict[str, dict[str, str]] = field(default_factory=dict)  # by column and number
    repeats: dict[str, list[str]] = field(default_factory=dict)  # later columns of the same name
    is_annotated: bool = False  # a row is an annotation, and a text may have several

    @cached_property
    def sample(self) -> list[Row]:
        return first_rows(self.rows(), lambda row: row.cells.values())

    def where(self, row: Row) -> str:
        return f"Row {row.number} of {self.name}"


def first_rows[Item](rows: Iterable[Item], cells: Callable[[Item], Collection[Any]]) -> list[Item]:
    """Enough rows to judge a table by, in bounded memory."""
    return next(batches(rows, lambda row: size_of(cells(row)), SAMPLE_ROWS), [])


def batches[Item](
    items: Iterable[Item], size: Callable[[Item], int], most: int
) -> Iterator[list[Item]]:
    """Lists of up to `most` items, cut short where they hold many characters."""
    batch: list[Item] = []
    characters = 0
    for item in items:
        batch.append(item)
        characters += size(item)
        if len(batch) >= most or characters >= 4 * limits.MAX_TEXT_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def size_of(cells: Collection[Any]) -> int:
    try:
        return len(" ".join(cells))  # much the quickest way, where all are strings
    except TypeError:
        return len(" ".join(map(as_text, cells)))


def text_of(row: Row, columns: Sequence[str]) -> tuple[str, str]:
    """The row's text, the same in every format, and the reason if it has no usable one."""
    if row.problem:
        return "", row.problem
    text = ""
    for column in columns:
        value = row.cells.get(column)
        if not isinstance(value, str):
            if isinstance(value, list | dict):
                return "", "has a list or an object in place of a text"
            value = as_text(value)
        text = f"{text}\n{value.strip()}".rstrip() if text else value.strip()
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if len(text) > limits.MAX_TEXT_CHARACTERS:
        return "", f"has a text longer than the limit of {limits.MAX_TEXT_CHARACTERS:,} characters"
    return (text, "") if text.isascii() or not is_undecodable(text) else ("", UNDECODABLE)


UNDECODABLE = "has characters that are invalid in the file's encoding (see --encoding)"


def is_undecodable(text: str) -> bool:
    return not text.isascii() and _SURROGATE.search(text) is not None


def positional_name(index: int) -> str:
    return f"column_{index + 1}"


def unique_names(names: Iterable[str]) -> list[str]:
    """Name the unnamed columns by position, and number the repeats."""
    unique: dict[str, str] = {}
    for index, name in enumerate(names):
        candidate = name = name or positional_name(index)
        copy = 1
        while caseless(candidate) in unique:
            copy += 1
            candidate = f"{name}_{copy}"
        unique[caseless(candidate)] = candidate
    return list(unique.values())
