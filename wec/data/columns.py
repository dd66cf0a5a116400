"""Which columns hold the text and the label. Where that is not evident, the user is asked."""

import re
from collections.abc import Collection, Sequence

from wec.data import term_counts
from wec.data.corpus import Columns
from wec.data.formats import first_word
from wec.data.label_cells import class_key
from wec.data.options import Reading
from wec.data.profile import LABEL_NAMES, TEXT_NAMES, Profile
from wec.data.table import Table
from wec.data.values import caseless, listed, quoted
from wec.errors import InputError

# Learning from these by accident would teach a model its own answers.
_OWN_OUTPUT = re.compile(r"(previous_)*(prediction|confidence)(_\d+|_note|_error)?")
_YES = frozenset({"1", "1.0", "true", "yes"})
_NO = frozenset({"0", "0.0", "false", "no"})


def lookup(table: Table, name: str) -> str | None:
    """The column of that name in any letter case, or else at that position."""
    if name in table.columns:
        return name
    for column in table.columns:
        if caseless(column) == caseless(name):
            return column
    if name.isdecimal() and 1 <= int(name) <= len(table.columns):
        return table.columns[int(name) - 1]
    return None


def require(table: Table, name: str, flag: str) -> str:
    column = lookup(table, name)
    if column is None:
        raise InputError(
            f"{table.name} has no column {quoted(name)}. "
            f"Give {flag} one of {listed(table.columns, 30)}."
        )
    return column


def choose_columns(
    table: Table, reading: Reading, remembered: Columns | None, classes: Collection[str]
) -> Columns:
    """Flags come first, then the remembered columns, then what is evident from the table."""
    if len(table.columns) < 2:
        raise InputError(
            f"{table.name} has only one column, and both a text and a label are needed. "
            "Check its separator, or add the labels. If each line is a label, a space and the "
            f"text, give --label {first_word.COLUMN}."
        )
    label = require(table, reading.label, "--label") if reading.label else None
    if label is None and remembered and table.has_header:
        label = _recall(table, remembered.label)
    extras = reading.id, reading.group, reading.time, reading.weight
    reserved = [lookup(table, name) for name in extras if name]
    text = choose_text(table, reading, remembered, taken=[label, *reserved], labelled=True)
    if label in text:
        raise InputError(
            f"{quoted(label)} cannot be both text and label. Change --text or --label."
        )
    if label is None:
        free = [column for column in table.columns if column not in (*text, *reserved)]
        label = _find_label(table, free, remembered, classes)
    return Columns(text, label)


def choose_text(
    table: Table,
    reading: Reading,
    remembered: Columns | None,
    taken: Sequence[str | None] = (),
    labelled: bool = False,
) -> tuple[str, ...]:
    has_counts = term_counts.COLUMN in table.columns
    if remembered and has_counts != (term_counts.COLUMN in remembered.text):
        found, needed = ("term counts", "texts") if has_counts else ("texts", "term counts")
        raise InputError(f"{table.name} holds {found}, but the training data were {needed}.")
    if has_counts and not reading.text:
        return (term_counts.COLUMN,)
    if reading.text:
        return tuple(dict.fromkeys(require(table, name, "--text") for name in reading.text))
    if len(table.columns) == 1 and not _is_no_text(table, remembered):
        return (table.columns[0],)
    free = [column for column in table.columns if column not in taken]
    if remembered and (recalled := _recall_text(table, remembered.text, free)):
        return recalled
    if table.text_column and table.text_column in free:
        return (table.text_column,)
    if named := [column for column in free if caseless(column) == "text"]:
        return (named[0],)
    label_names = (
        LABEL_NAMES | {caseless(remembered.label)}
        if remembered and table.has_header
        else LABEL_NAMES
    )
    free = [column for column in free if caseless(column) not in label_names]
    candidates = _text_candidates(table, free, labelled)
    if len(candidates) != 1:
        raise InputError(
            f"Cannot tell which column of {table.name} holds the text. Give --text one "
            f"or more of {listed(candidates or table.columns, 30)}."
        )
    return (candidates[0],)


def _is_no_text(table: Table, remembered: Columns | None) -> bool:
    """Whether the only column's name says that the export left out the text."""
    other_roles = {"id", caseless(remembered.label)} if remembered else {"id"}
    return table.has_header and caseless(table.columns[0]) in other_roles


def _profile(table: Table, column: str) -> Profile:
    return Profile(row.cells.get(column) for row in table.sample)


def _recall(table: Table, name: str) -> str | None:
    """A remembered name is never taken for a position."""
    column = lookup(table, name)
    return column if column is not None and caseless(column) == caseless(name) else None


def _recall_text(table: Table, names: Sequence[str], free: Sequence[str]) -> tuple[str, ...]:
    recalled = {name: _recall(table, name) for name in names}
    found = tuple(column for column in recalled.values() if column is not None)
    if not table.has_header:
        # The same position may hold something else in this file.
        prose = {column for column in free if _profile(table, column).is_prose}
        return found if len(found) == len(names) and (not prose or prose & set(found)) else ()
    if found and len(found) < len(names):
        missing = [name for name, column in recalled.items() if column is None]
        raise InputError(
            f"{table.name} lacks the text column {listed(missing)}. "
            "Add it, or name the columns to use with --text."
        )
    return found


def _text_candidates(table: Table, free: Sequence[str], labelled: bool) -> list[str]:
    profiles = {column: _profile(table, column) for column in free}
    evident = [c for c in free if caseless(c) in TEXT_NAMES or profiles[c].is_prose]
    if evident:
        return evident
    # Short texts show only by elimination, which is safe where nothing else could be meant.
    worded = [column for column in free if profiles[column].words > 0 and caseless(column) != "id"]
    if phrases := [column for column in worded if profiles[column].words >= 1.5]:
        worded = phrases
    elif len(table.columns) > 2:
        return []
    varied = [column for column in worded if not profiles[column].repeats]
    return varied or (worded if labelled else [])


def _find_label(
    table: Table, free: Sequence[str], remembered: Columns | None, classes: Collection[str]
) -> str:
    repeats = {column for later in table.repeats.values() for column in later}
    free = [c for c in free if c not in repeats and not _OWN_OUTPUT.fullmatch(caseless(c))]
    if marked := [column for column in free if column in table.label_columns]:
        if len(marked) == 1:
            return marked[0]
        free = marked
    if named := [column for column in free if caseless(column) == "label"]:
        return named[0]
    profiles = {column: _profile(table, column) for column in free}
    if classes:
        candidates = [column for column in free if _holds_classes(profiles[column], classes)]
        if remembered and remembered.label in (candidates or free):
            return remembered.label
    elif named := [column for column in free if caseless(column) in LABEL_NAMES]:
        candidates = named
    elif len(table.columns) == 2:
        candidates = list(free)
    else:
        candidates = [column for column in free if profiles[column].is_categorical]
    if len(candidates) != 1:
        _check_no_indicators(table, [c for c in free if profiles[c].counts.keys() <= _YES | _NO])
        raise InputError(
            f"Cannot tell which column of {table.name} holds the label. "
            f"Give --label one of {listed(candidates or free or table.columns, 30)}."
        )
    return candidates[0]


def _check_no_indicators(table: Table, columns: Sequence[str]) -> None:
    for row in table.sample:
        labels = [column for column in columns if caseless(row.cells.get(column)) in _YES]
        if len(labels) > 1:
            raise InputError(
                f"{table.where(row)} has several labels, each in a column of its own: "
                f"{listed(labels)}. wec needs one label a row. Add a column of classes, or give "
                "--label one of the columns to learn it alone."
            )


def _holds_classes(profile: Profile, classes: Collection[str]) -> bool:
    known = set(map(class_key, classes))
    return (
        2 * sum(n for cell, n in profile.counts.items() if class_key(cell) in known) > profile.size
    )


def describe(columns: Columns) -> str:
    noun = "column" if len(columns.text) == 1 else "columns"
    return f"Text {noun}: {listed(columns.text)}. Label column: {quoted(columns.label)}."
