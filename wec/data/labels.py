"""From labels as people typed them to classes, and the mistakes that show on the way."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from wec.data.values import caseless, listed, quoted
from wec.errors import InputError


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
