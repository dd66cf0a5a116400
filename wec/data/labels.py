"""From labels as people typed them to classes, and the mistakes that show on the way."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from wec.data.values import caseless, listed, quoted
from wec.errors import InputError

_QUANTITY = re.compile(r"[-+]?([$€£¥] ?)?(\d[\d.,]*|\.\d+)(e[-+]?\d+)?( ?[$€£¥%])?", re.ASCII)
_MEASURED = re.compile(r"[$€£¥%]|[.,]\d*[1-9]")  # a unit, or a fraction
_MEASURE_NAME = re.compile(r"(?<![a-z])(price|amount|cost|salary|revenue|age|duration)$")
_LONGEST_SCALE = 25  # such as 0 to 10 in halves


def merge_spellings(labels: Sequence[str], notes: list[str]) -> list[str]:
    """Give labels that differ only in case their commonest spelling."""
    counts = Counter(labels)
    # A tie goes by the spelling, so that the order of the rows does not matter.
    by_frequency = sorted(counts, key=lambda label: (-counts[label], label.swapcase()))
    classes = _grouped(by_frequency, caseless)
    merged = [f"{listed(group[1:])} into {quoted(group[0])}" for group in classes if group[1:]]
    if merged:
        more = f"; and {len(merged) - 10:,} more" if len(merged) > 10 else ""
        notes.append(f"Merged labels that differ only in case: {'; '.join(merged[:10])}{more}.")
    for group in _grouped((group[0] for group in classes), _look):
        if group[1:]:
            notes.append(f"The classes {listed(group)} look alike. --label-map can merge them.")
    commonest = {spelling: group[0] for group in classes for spelling in group}
    return [commonest[label] for label in labels]


def _grouped(labels: Iterable[str], key: Callable[[str], str]) -> list[list[str]]:
    groups = defaultdict(list)
    for label in labels:
        groups[key(label)].append(label)
    return list(groups.values())


def _look(label: str) -> str:
    plain = unicodedata.normalize("NFKC", label).casefold()
    return re.sub(r"(?<=\w)(\.0*$|!$|[\s_-]+(?=\w))", "", plain)


def check_not_continuous(labels: Iterable[object], column: str | None = None) -> None:
    """Refuse a measure such as a price. Short scales and numbered classes pass."""
    counts = Counter(map(str, labels))
    numbers = [label for label in counts if _QUANTITY.fullmatch(label)]
    if len(numbers) < max(10, 0.9 * len(counts)):
        return
    is_measured = 2 * sum(bool(_MEASURED.search(number)) for number in numbers) > len(numbers)
    is_measured |= bool(_MEASURE_NAME.search(caseless(column)))
    # Whole numbers with wide gaps that seldom repeat are no numbering of classes.
    whole = [float(number) for number in numbers if re.fullmatch(r"-?\d+(\.0)?", number)]
    has_gaps = bool(whole) and max(whole) - min(whole) > 2 * len(numbers)
    seldom_repeat = sum(count == 1 for count in counts.values()) > 0.2 * counts.total()
    is_long = len(numbers) > _LONGEST_SCALE
    if is_measured + seldom_repeat + (is_long and (is_measured or has_gaps)) >= 2:
        raise InputError(
            f"The {f'label column {quoted(column)}' if column else 'target'} is continuous: it has "
            f"{len(numbers):,} different numbers, such as {', '.join(numbers[:3])}. wec predicts "
            "classes, not amounts. Group the numbers into ranges or, if they are codes of classes, "
            "put a letter before each."
        )


def check_not_an_id(labels: Sequence[str], column: str) -> None:
    counts = Counter(labels)
    alone = sum(count == 1 for count in counts.values())
    if len(labels) >= 10 and alone > 0.7 * len(labels):
        raise InputError(
            f"The label column {quoted(column)} looks like an id: {len(counts):,} different values "
            f"in {len(labels):,} rows. Name the column of classes with --label."
        )


def check_one_label_each(labels: Sequence[str], where: Callable[[int], str]) -> None:
    """Refuse a label such as `bug, billing` whose parts are classes themselves."""
    distinct = dict.fromkeys(labels)
    classes = set(map(caseless, distinct))
    for label in distinct:
        parts = {caseless(part.strip(" []'\"")) for part in re.split(r"[,;|\n]", label)} - {""}
        is_list = re.fullmatch(r"\[(['\"]).*\1\]", label)
        if len(parts) > 1 and (is_list or parts <= classes):
            raise InputError(
                f"{where(labels.index(label))} has several labels: {quoted(label)}. "
                "Keep one label a row, or give the combination a name with --label-map."
            )
