"""From labels as people typed them to classes, and the mistakes that show on the way."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

from wec.data.label_cells import without_zeros
from wec.data.values import caseless, listed, quoted
from wec.errors import InputError

_QUANTITY = re.compile(r"[-+]?([$€£¥] ?)?(\d[\d.,]*|\.\d+)(e[-+]?\d+)?( ?[$€£¥%])?", re.ASCII)
_MEASURED = re.compile(r"[$€£¥%]|[.,]\d*[1-9]")  # a unit, or a fraction
_MEASURE_NAME = re.compile(r"(?<![a-z])(price|amount|cost|salary|revenue|age|duration)$")
_LONGEST_SCALE = 25  # such as 0 to 10 in halves
_SEPARATORS = ",;|#\t\n"
_WORD_SEPARATORS = " /+&"  # which the names of real classes often hold
_WRAPPING = " []{}()'\""
# As Python, JSON and Label Studio's CSV write a list.
_LIST = re.compile(r"""(\{["']choices["']: *)?\[(['"]).*['"], *['"].*\]\}?""")


def merge_spellings(labels: Sequence[str], notes: list[str]) -> list[str]:
    """Give labels that differ only in case their commonest spelling."""
    labels = _merge_numbers(labels, notes)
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


def _merge_numbers(labels: Sequence[str], notes: list[str]) -> Sequence[str]:
    """pandas writes 1 as 1.0 in a column with gaps. Labels that all have decimals keep them."""
    distinct = set(labels)
    whole = {label: new for label in sorted(distinct) if (new := without_zeros(label)) != label}
    if not (whole and any(label.removeprefix("-").isdecimal() for label in distinct)):
        return labels
    notes.append(f"Read the labels {listed(whole)} as whole numbers.")
    return [whole.get(label, label) for label in labels]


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


def check_one_label_each(
    labels: Sequence[str], where: Callable[[int], str], named: Collection[str] = ()
) -> None:
    """Refuse a label such as `bug, billing` whose parts are classes themselves.

    `named` are the caseless names that the user chose in a label map.
    """
    if joined := {label for label in joined_labels(set(labels)) if caseless(label) not in named}:
        row = next(row for row, label in enumerate(labels) if label in joined)
        raise several_labels(where(row), labels[row])


def joined_labels(distinct: Collection[str]) -> set[str]:
    classes = {caseless(label.strip(_WRAPPING)) for label in distinct}
    joined = {label for label in distinct if _LIST.fullmatch(label)}
    for separator in (*_SEPARATORS, *_WORD_SEPARATORS):
        split = {own: parts for own in distinct if len(parts := _parts(own, separator)) > 1}
        found = {label for label, parts in split.items() if classes.issuperset(parts)}
        if separator in _SEPARATORS:
            joined |= found or _recombined(split)
        elif len(found) > 1 and 2 * len(found) > len(split):
            joined |= found
    return joined


def _parts(label: str, separator: str) -> list[str]:
    parts = (caseless(part.strip(_WRAPPING)) for part in label.split(separator))
    return list(dict.fromkeys(filter(None, parts)))


def _recombined(split: dict[str, list[str]]) -> set[str]:
    """Where no label stands alone, parts that recur and change places give the lists away."""
    counts = Counter(part for parts in split.values() for part in parts)
    found = {label for label, parts in split.items() if all(counts[part] > 1 for part in parts)}
    firsts, lasts = ({split[label][place] for label in found} for place in (0, -1))
    return found if firsts & lasts and 2 * len(found) > len(split) else set()


def several_labels(where: str, combination: str) -> InputError:
    return InputError(
        f"{where} has several labels: {quoted(combination)}. wec needs one label a row. "
        "Keep one, or use --label-map to give each combination a name."
    )
