"""Writing the input's rows again, with their predictions."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress
from typing import Any

from wec.data import limits
from wec.data.columns import choose_text
from wec.data.corpus import Columns
from wec.data.destination import open_output, writer_for
from wec.data.formats import lines
from wec.data.options import Reading
from wec.data.output import Batch, Layout
from wec.data.output_checks import check_output, input_files
from wec.data.reader import hints_from, open_table
from wec.data.sources import File, Folder, find_sources, format_suffix
from wec.data.table import Row, Table, batches, size_of, text_of
from wec.data.values import caseless, counted, listed, quoted
from wec.errors import InputError
from wec.prediction.rule import NOTE_COLUMN, Predictions

Predict = Callable[[list[str]], Predictions]
Remarks = Callable[[list[str]], list[str | None]]

BATCH_ROWS = 4096
PROBLEM_COLUMN = "prediction_error"


def label_rows(
    sources: Sequence[str],
    output: str | None,
    predict: Predict,
    reading: Reading,
    columns: Columns | None,
    *,
    escape_formulas: bool = True,
    protected: Sequence[str] = (),
    remarks: Remarks | None = None,
    examples: Mapping[str, Any] | None = None,
) -> list[str]:
    """Write each row with the columns that `predict` gives it. Returns notes for the user.

    `remarks` marks odd texts, in a column that is there only if one is found. `examples` show the
    type of a column that `predict` may leave empty.
    """
    output = None if output == "-" else output
    write = writer_for(output)
    from_stdin = "-" in sources
    if from_stdin and len(sources) > 1:
        raise InputError(
            "Standard input cannot be read together with files. Give one or the other."
        )
    found = [] if from_stdin else find_sources(sources, limits.MAX_STREAMED_BYTES)
    if output is not None:
        inputs: Sequence[File | str] = ["/dev/stdin"] if from_stdin else input_files(sources)
        check_output(output, [*inputs, *protected])

    needs_types = format_suffix(output or "") == ".parquet"
    job = _Job(predict, Layout(escape_formulas=escape_formulas), remarks, needs_types)
    is_typed = from_stdin and sys.stdin.isatty()
    if from_stdin:
        job.survey_start(lines.read_standard_input(reading.encoding), is_typed)
    for source in found:
        job.survey(*_open(source, reading, columns, job.notes))
    job.add_new_columns(examples or {})
    with open_output(output) as stream:
        write(stream, job.layout, job.run(1 if is_typed else BATCH_ROWS))
    return list(dict.fromkeys(job.notes))


def _open(
    source: File | Folder, reading: Reading, remembered: Columns | None, notes: list[str]
) -> tuple[Table, tuple[str, ...]]:
    table = open_table(source, hints_from(reading, remembered, labelled=False))
    text = choose_text(table, reading, remembered)
    expected = list(map(caseless, remembered.text)) if remembered else ["text"]
    if not reading.text and len(table.columns) > 1 and list(map(caseless, text)) != expected:
        notes.append(f"Text column of {table.name}: {listed(text)}.")
    return table, text


def _batches(rows: Iterable[Row], most: int) -> Iterator[list[Row]]:
    return batches(rows, lambda row: size_of(row.cells.values()), most)


@dataclass
class _Job:
    predict: Predict
    layout: Layout
    remarks: Remarks | None
    needs_types: bool  # only Parquet declares its columns' types
    inputs: list[tuple[Table, tuple[str, ...]]] = field(default_factory=list)  # with text columns
    notes: list[str] = field(default_factory=list)
    new_columns: list[str] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)
    has_problems: bool = False
    has_remarks: bool = False
    is_surveyed: bool = True
    unmarked: int = 0  # odd texts that came too late to get a column

    def survey(self, table: Table, text: tuple[str, ...]) -> None:
        """Read the table through once. The header needs every column, and refusals come early."""
        layout = self.layout
        names = dict.fromkeys([*layout.columns, *table.columns])
        for rows in _batches(table.rows(), BATCH_ROWS):
            self._inspect(rows, text)
            layout.row_count += len(rows)
            for row in rows:
                names.update(row.cells)
                if len(names) > limits.MAX_COLUMNS:
                    limit = f"the limit of {limits.MAX_COLUMNS:,} columns"
                    raise InputError(f"{table.where(row)} is past {limit}. Remove some keys.")
            for name in names if self.needs_types else ():
                layout.observe(name, [row.cells.get(name) for row in rows])
        # A type is kept only if every file with that column agrees on it.
        for name in table.columns:
            kind = table.arrow_types.get(name)
            if kind is not None and name not in layout.columns:
                layout.arrow_types[name] = kind
            elif kind is None or kind != layout.arrow_types.get(name):
                layout.arrow_types.pop(name, None)
        layout.columns = list(names)
        del table.sample[:]  # a glob may match thousands of files
        self.inputs.append((table, text))

    def survey_start(self, table: Table, is_typed: bool) -> None:
        """Standard input can be read only once, so its first batch decides the columns."""
        rest = _batches(table.rows(), 1 if is_typed else BATCH_ROWS)
        start = [] if is_typed else next(rest, [])
        self._inspect(start, ("text",))
        table.rows = lambda: chain(start, chain.from_iterable(rest))
        self.layout.columns = ["text"]
        self.has_problems = self.is_surveyed = False
        self.has_remarks |= is_typed and self.remarks is not None
        self.inputs.append((table, ("text",)))

    def _inspect(self, rows: list[Row], text: tuple[str, ...]) -> None:
        """Find out which of the optional columns these rows need."""
        texts = [text_of(row, text) for row in rows]
        usable = [own for own, problem in texts if not problem]
        self.has_problems |= len(usable) < len(texts)
        if self.remarks and not self.has_remarks:
            self.has_remarks = any(self.remarks(usable))

    def add_new_columns(self, examples: Mapping[str, Any]) -> None:
        """An input column with a new column's name is kept under another."""
        layout = self.layout
        probe = self._answers([""])  # shows the names and types even if no row is usable
        self.new_columns = [*probe, *[PROBLEM_COLUMN] * self.has_problems]
        new = set(map(caseless, self.new_columns))
        taken = new | set(map(caseless, layout.columns))
        for old in [name for name in layout.columns if caseless(name) in new]:
            name = old
            while caseless(name) in taken:
                name = f"previous_{name}"
            taken.add(caseless(name))
            self.renamed[old] = name
            self.notes.append(f"The input's column {quoted(old)} is kept as {quoted(name)}.")
            layout.value_types[name] = layout.value_types.pop(old, set())
        layout.arrow_types = self._with_new_names(layout.arrow_types)
        layout.columns = [self.renamed.get(n, n) for n in layout.columns] + self.new_columns
        for name, values in probe.items():
            layout.observe(name, [examples.get(name, values[0])])

    def run(self, batch_rows: int) -> Iterator[Batch]:
        failures = 0
        for table, text in self.inputs:
            for rows in _batches(table.rows(), batch_rows):
                texts, problems = zip(*[text_of(row, text) for row in rows], strict=True)
                for row, problem in compress(zip(rows, problems, strict=True), problems):
                    if (failures := failures + 1) <= 3:
                        self.notes.append(f"{table.where(row)} {problem}.")
                if self.remarks and not (self.is_surveyed or self.has_remarks):
                    self._note_unmarked(table, rows, self.remarks(list(texts)), problems)
                yield self._predicted(rows, texts, problems)
            self.notes += table.notes
        if failures:
            self.notes.append(f"{counted(failures, 'row')} got no prediction.")
        if self.unmarked:
            self.notes.append(f"{counted(self.unmarked, 'row')} gave the model nothing to go on.")

    def _note_unmarked(
        self, table: Table, rows: list[Row], remarks: list[str | None], problems: Sequence[str]
    ) -> None:
        for row, remark, problem in zip(rows, remarks, problems, strict=True):
            if remark and not problem:
                self.unmarked += 1
                if self.unmarked <= 3:
                    self.notes.append(f"{table.where(row)}: {remark}.")

    def _answers(self, texts: list[str]) -> Predictions:
        marks = {NOTE_COLUMN: self.remarks(texts)} if self.remarks and self.has_remarks else {}
        return self.predict(texts) | marks

    def _predicted(self, rows: list[Row], texts: Sequence[str], problems: Sequence[str]) -> Batch:
        usable = [text for text, problem in zip(texts, problems, strict=True) if not problem]
        predicted = self._answers(usable) if usable else {}
        empty = dict.fromkeys(self.new_columns)
        batch = [self._with_new_names(row.cells) | empty for row in rows]
        labelled = [cells for cells, problem in zip(batch, problems, strict=True) if not problem]
        for name, values in predicted.items():
            for cells, value in zip(labelled, values, strict=True):
                cells[name] = value
        if self.has_problems:
            for row, cells, problem in compress(zip(rows, batch, problems, strict=True), problems):
                cells[PROBLEM_COLUMN] = f"Row {row.number} {problem}."
        return batch

    def _with_new_names(self, cells: dict[str, Any]) -> dict[str, Any]:
        if not self.renamed:
            return cells
        return {self.renamed.get(name, name): value for name, value in cells.items()}
