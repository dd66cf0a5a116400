"""The labelled rows of several files as one stream, for training and for scoring alike."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from wec.data.annotations import settled
from wec.data.columns import choose_columns, describe, lookup, require
from wec.data.corpus import Columns
from wec.data.label_cells import NULL, PREFIX, Several, class_key, labels_in
from wec.data.label_map import LabelMap
from wec.data.labels import several_labels
from wec.data.options import Reading
from wec.data.reader import hints_from, open_table
from wec.data.sources import File, Folder
from wec.data.table import UNDECODABLE, Row, Table, is_undecodable, text_of
from wec.data.values import caseless, counted, quoted, tidy
from wec.errors import InputError


class Example(NamedTuple):
    source: str
    number: int
    text: str
    label: str
    id: str
    group: str
    time: str
    weight: str = ""

    @property
    def where(self) -> str:
        return f"Row {self.number} of {self.source}"

    @property
    def weight_value(self) -> float:
        """An empty cell counts as 1."""
        with suppress(ValueError):
            if 0 <= (weight := float(self.weight or 1)) < math.inf:
                return weight
        raise InputError(
            f"{self.where} has the weight {quoted(self.weight)}. "
            "Give a number of 0 or more, such as 2.5."
        )


class Examples:
    """Iterating gives every row, unlabelled ones too. `usable` then sifts them."""

    def __init__(
        self,
        sources: Sequence[File | Folder],
        reading: Reading,
        remembered: Columns | None = None,
        classes: Collection[str] | None = None,
    ) -> None:
        """`classes` are a model's, when scoring. Without them the rows are for training."""
        self._sources = sources
        self._reading = reading
        self._remembered = remembered
        self._classes = classes
        self.label_map = LabelMap(reading.label_map)
        self._notes: list[str] = []
        self._left_out: Counter[str] = Counter()
        self.columns: Columns | None = None  # of the first file

    def __iter__(self) -> Iterator[Example]:
        labels: dict[str, str] = {}
        for source in self._sources:
            expected = self._remembered or self.columns
            table = open_table(source, hints_from(self._reading, expected, labelled=True))
            classes = set(labels.values()) if self._classes is None else self._classes
            columns = choose_columns(table, self._reading, expected, classes)
            self.columns = self.columns or columns
            is_first_choice = columns == self.columns
            self._notes.append(("" if is_first_choice else f"{table.name}: ") + describe(columns))
            yield from self._examples(table, columns, labels)
            self._notes += table.notes

    def _examples(
        self, table: Table, columns: Columns, tidied: dict[str, str]
    ) -> Iterator[Example]:
        extras = [self._extra_column(table, role) for role in ("id", "group", "time", "weight")]
        has_extras = any(extras)
        label_name, text_name = caseless(columns.label), caseless(columns.text[0])
        for row in self._rows(table, columns.label):
            cell = row.cells.get(columns.label)
            label = tidied.get(cell) if isinstance(cell, str) else None
            if label is None:
                label = _label_of(cell, table, row)
                if isinstance(cell, str) and len(tidied) < 10_000:
                    tidied[cell] = label  # also lets rows share one string
            text, problem = text_of(row, columns.text)
            if problem:
                raise InputError(f"{table.where(row)} {problem}. Mend or remove that row.")
            if (
                label.casefold() == label_name
                and caseless(row.cells.get(columns.text[0])) == text_name
            ):
                self._left_out["that repeated the header"] += 1
            elif has_extras:
                values = [tidy(row.cells.get(column)) if column else "" for column in extras]
                values = ["" if value == NULL else value for value in values]
                yield Example(table.name, row.number, text, label, *values)
            else:
                yield Example(table.name, row.number, text, label, "", "", "")

    def _rows(self, table: Table, column: str) -> Iterator[Row]:
        """The rows, with all that the format says about a row's labels gathered in `column`."""
        rows = settled(table, column) if table.is_annotated else table.rows()
        names = self._class_names(table, column)
        columns = [column, *table.repeats.get(column, ())]
        # Under a header, fastText's prefix is a part of the classes' names.
        is_prefixed = not table.has_header and any(
            tidy(row.cells.get(column)).startswith(PREFIX) for row in table.sample
        )
        if not (names or columns[1:] or is_prefixed):
            return rows

        def gathered(row: Row) -> Row:
            labels = [label for each in columns for label in labels_in(row.cells.get(each))]
            if is_prefixed:
                labels = [part for label in labels for part in label.split(PREFIX)]
            labels = [names.get(label, label) for label in labels]
            return row._replace(cells=row.cells | {column: labels})

        return map(gathered, rows)

    def _class_names(self, table: Table, column: str) -> dict[str, str]:
        """Names for numbered classes, unless the model or the label map goes by the numbers."""
        names = table.class_names.get(column, {})
        known = set(map(class_key, self._classes or ()))
        if known & names.keys() and known.isdisjoint(map(class_key, names.values())):
            return {"-1": ""}
        return {number: name for number, name in names.items() if number not in self.label_map}

    def _extra_column(self, table: Table, role: str) -> str | None:
        """A test file need not have the training file's id, group, time or weight column."""
        name = getattr(self._reading, role)
        if name is None:
            return None
        return require(table, name, f"--{role}") if self._classes is None else lookup(table, name)

    def latest(self, examples: Iterable[Example]) -> Iterable[Example]:
        """The last row of each id, in the place of its first. A row without an id stands alone."""
        if self._reading.id is None:
            return examples
        by_id: dict[str | int, Example] = {}
        count = 0
        for count, example in enumerate(examples, 1):
            by_id[example.id or count] = example
        self._left_out["replaced by a later row with the same id"] = count - len(by_id)
        return by_id.values()

    def usable(self, examples: Iterable[Example]) -> Iterator[Example]:
        """The rows with a text and a label, after the label map."""
        for example in examples:
            if not example.label:
                self._left_out["without a label"] += 1
            elif not example.text or example.text == NULL:
                self._left_out["without a text"] += 1
            elif example.weight and self._classes is None and not example.weight_value:
                self._left_out["with a weight of 0"] += 1
            elif label := self.label_map.apply(example.label):
                if type(label) is Several and not (label := self._one_of(label, example)):
                    continue
                yield example if label is example.label else example._replace(label=label)

    def _one_of(self, several: Several, example: Example) -> str:
        """The label map may merge or retire all but one of a row's labels."""
        labels = labels_in(list(map(self.label_map.apply, several.labels)))
        if len(labels) > 1:
            raise several_labels(example.where, several)
        return "".join(labels)

    def notes(self) -> list[str]:
        left_out = [f"Left out {counted(n, 'row')} {why}." for why, n in (+self._left_out).items()]
        return [*dict.fromkeys(self._notes), *left_out, *self.label_map.notes()]

    def nothing_usable(self) -> InputError:
        names = ", ".join(source.name for source in self._sources[:3])
        return InputError(
            f"No row of {names} has both a text and a label. {' '.join(self.notes())}"
        )


def _label_of(cell: object, table: Table, row: Row) -> str:
    if isinstance(cell, dict) and cell.keys() != {"choices"}:
        raise InputError(f"{table.where(row)} has an object for a label. Give the class's name.")
    if isinstance(cell, list) and any(isinstance(each, list | dict) for each in cell):
        raise InputError(
            f"{table.where(row)} has spans or objects for labels. Give the class of the whole text."
        )
    labels = labels_in(cell)
    label = Several(labels) if len(labels) > 1 else "".join(labels)
    if is_undecodable(label):
        raise InputError(f"{table.where(row)} {UNDECODABLE}. Mend or remove that row.")
    return label
