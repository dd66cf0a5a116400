"""Finding the header among the first rows of a CSV file or a sheet."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from wec.data.profile import USUAL_NAMES, Profile, count_words
from wec.data.table import Hints
from wec.data.values import caseless, is_figures, tidy

SEARCHED_ROWS = 20


class Record(NamedTuple):
    """A row before its cells have names."""

    number: int
    cells: list[Any]
    problem: str = ""


def count_known_names(cells: Sequence[Any], hints: Hints) -> int:
    names = set(map(caseless, cells))
    return len(names & USUAL_NAMES | names & hints.names)


def extent(cells: Sequence[Any]) -> int:
    """The number of cells up to the last one that is filled."""
    size = len(cells)
    while size and not tidy(cells[size - 1]):
        size -= 1
    return size


def profile_of(records: Sequence[Record], index: int) -> Profile:
    return Profile(record.cells[index] for record in records if index < len(record.cells))


def find_header(records: Sequence[Record], hints: Hints) -> Record | None:
    """The header among these non-empty rows, or None if they are all data."""
    places = []
    in_data = False
    for place, record in enumerate(records[:SEARCHED_ROWS]):
        if record.problem:
            continue
        repeated = _repeated_below(records, place)
        if count_known_names([cell for cell in record.cells if cell not in repeated], hints) > 1:
            return record
        # A name may be a value too, as in a column "spam" of ham and spam.
        is_named = place == 0 and _has_sure_name(record, hints) and not _has_sentence(record)
        in_data = in_data or (bool(repeated) and _filled(record) > 1 and not is_named)
        if not in_data and _may_start_table(records, place):
            places.append(place)
    for place in places:
        if count_known_names(records[place].cells, hints):
            return records[place]
    for place in sorted(places, key=lambda place: (-_filled(records[place]), -place)):
        if _filled(records[place]) > 1 and _header_votes(records[place], records[place + 1 :]) > 0:
            return records[place]
    return None


def is_sure_name(cell: Any, hints: Hints) -> bool:
    """Whether it is a column's name beyond doubt, unlike "question", which may well be a value."""
    return caseless(cell) in hints.names | {"text", "label"}


def _has_sure_name(record: Record, hints: Hints) -> bool:
    return any(is_sure_name(cell, hints) for cell in record.cells)


def _filled(record: Record) -> int:
    return sum(bool(tidy(cell)) for cell in record.cells)


def _has_sentence(record: Record) -> bool:
    return any(count_words(tidy(cell)) > 3 for cell in record.cells)


def _repeated_below(records: Sequence[Record], place: int) -> list[Any]:
    """The row's words that come again in their column, as labels do and names do not."""
    cells = records[place].cells
    below = [other for other in records[place + 1 :] if other.cells != cells]
    return [
        cell
        for index, cell in enumerate(cells)
        if not is_figures(tidy(cell)) and cell in profile_of(below, index)
    ]


def _may_start_table(records: Sequence[Record], place: int) -> bool:
    """Whether the rows above this one could be a title, so that no data is lost with them."""
    record = records[place]
    as_wide = [above for above in records[:place] if _filled(above) >= _filled(record)]
    if not as_wide:
        return True
    follows_gap = record.number > records[place - 1].number + 1
    return follows_gap and _filled(record) > 1 and not any(map(_has_sentence, [*as_wide, record]))


def _header_votes(record: Record, below: Sequence[Record]) -> int:
    """Positive if the row differs from the rows below as names differ from values."""
    votes = 0
    for index, cell in enumerate(map(tidy, record.cells)):
        column = profile_of(below, index)
        if not cell or not column.size:
            continue
        if column.is_figures:
            votes += -2 if is_figures(cell) else 2
        elif column.words >= 2.5 and count_words(cell) > 3:
            votes -= not cell.endswith(("?", ":"))  # a survey names a column by its question
        elif column.is_categorical or count_words(cell) <= column.words / 2:
            votes += 1
    return votes
