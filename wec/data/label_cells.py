"""What a cell of the label column says: no label, one, or several."""

import re
from typing import Self

from wec.data.values import caseless, tidy

NULL = "\\N"  # as PostgreSQL, MySQL and Hive write it
PREFIX = "__label__"
JOINER = " + "  # between the labels of a combination

_LIST_OF_ONE = re.compile(r"""\[(?:'([^']*)'|"([^"\\]*)")?\]""")  # as pandas saves a list
_WHOLE = re.compile(r"(-?(?:0|[1-9]\d*))\.0+", re.ASCII)


class Several(str):
    """The labels of one row. As a string, it is the name by which a label map knows them."""

    __slots__ = ("labels",)
    labels: list[str]

    def __new__(cls, labels: list[str]) -> Self:
        self = super().__new__(cls, JOINER.join(sorted(labels, key=caseless)))
        self.labels = labels
        return self


def labels_in(cell: object) -> list[str]:
    if isinstance(cell, dict) and cell.keys() == {"choices"}:  # Label Studio
        cell = cell["choices"]
    labels = [_unwrapped(tidy(each)) for each in (cell if isinstance(cell, list) else [cell])]
    if len(labels) > 1:
        labels = list({caseless(label): label for label in labels}.values())
    return [label for label in labels if label and label != NULL]


def _unwrapped(label: str) -> str:
    found = _LIST_OF_ONE.fullmatch(label)
    return tidy(found[1] or found[2]) if found else label


def without_zeros(label: str) -> str:
    """`1.0` gives `1`. Any other label stays as it is, such as `1.10` or `007`."""
    return found[1] if (found := _WHOLE.fullmatch(label)) else label


def class_key(label: str) -> str:
    """What all the ways to write one class have in common."""
    return without_zeros(caseless(_unwrapped(label).removeprefix(PREFIX)))
