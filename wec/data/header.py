"""Finding the header among the first rows of a CSV file or a sheet."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from wec.data.profile import USUAL_NAMES, Profile, count_words
from wec.data.table import Hints
from wec.data.values import fold, is_figures, tidy

_SEARCHED_ROWS = 20


class Record(NamedTuple):
    """A row before its cells have names."""

    number: int
    cells: list[Any]
    problem: str = ""


def count_known_names(cells: Sequence[Any], hints: Hints) -> int:
    names = set(map(fold, cells))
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
    candidates = _rows_before_data(records)
    places = [place for place in range(len(candidates)) if _may_start_table(records, place, hints)]
    if not places:
        return None
    best = max(places, key=lambda place: count_known_names(records[place].cells, hints))
    if count_known_names(records[best].cells, hints):
        return records[best]
    for place in sorted(places, key=lambda place: (-_filled(records[place]), -place)):
        if _filled(records[place]) > 1 and _header_votes(records[place], records[place + 1 :]) > 0:
            return records[place]
    return None


def _filled(record: Record) -> int:
    return sum(bool(tidy(cell)) for cell in record.cells)


def _rows_before_data(records: Sequence[Record]) -> Sequence[Record]:
    """A row is data once one of its values comes again in its column."""
    top = records[:_SEARCHED_ROWS]
    for place, record in enumerate(top):
        below = [other for other in records[place + 1 :] if other.cells != record.cells]
        if _filled(record) > 1 and any(
            cell in profile_of(below, index) and not is_figures(tidy(cell))
            for index, cell in enumerate(record.cells)
        ):
            # A header's name may be a value too, as in a column "spam" of ham and spam.
            is_named = bool({"text", "label"} & set(map(fold, record.cells))) and place == 0
            return top[: place + (is_named and not _has_sentence(record))]
    return top


def _has_sentence(record: Record) -> bool:
    return any(count_words(tidy(cell)) > 3 for cell in record.cells)


def _may_start_table(records: Sequence[Record], place: int, hints: Hints) -> bool:
    """Whether the rows above this one could be a title, so that no data is lost with them."""
    record = records[place]
    if record.problem:
        return False
    return (
        place == 0
        or count_known_names(record.cells, hints) > 1
        or _filled(record) > max(map(_filled, records[:place]))
        or (record.number > records[place - 1].number + 1 and not _has_sentence(record))
    )


def _header_votes(record: Record, below: Sequence[Record]) -> int:
    """Positive if the row differs from the rows below as names differ from values."""
    votes = 0
    for index, cell in enumerate(map(tidy, record.cells)):
        column = profile_of(below, index)
        if not cell or not column.size:
            continue
        if column.is_figures:
            votes += -2 if is_figures(cell) else 2
        elif column.is_categorical:
            votes += 1
        elif column.is_prose and not cell.endswith(("?", ":")):
            words = count_words(cell)
            votes += 1 if words <= min(3, column.words / 2) else -(words > 3)
    return votes
