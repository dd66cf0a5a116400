"""A row of term counts, spelled as a text: `t3 t3 t17` holds term 3 twice and term 17 once.

Whatever counts single words then reads it, and the rest of wec needs no second kind of row.
"""

import re
from collections.abc import Iterable

from wec.data import limits

COLUMN = "term_counts"

_ROW = re.compile(r"(t\d[0-9a-z]*( |$))*", re.ASCII)
_PLAIN_NAME = re.compile(r"[0-9a-z]+", re.ASCII)


def numbered_term(number: int) -> str:
    return f"t{number}"


def named_term(name: str) -> str:
    """Two names never share a term, in any letter case."""
    return f"t0n{name}" if _PLAIN_NAME.fullmatch(name) else f"t0x{name.encode().hex()}"


def spell(counts: Iterable[tuple[str, float]]) -> str:
    """Raises ValueError with a reason that can follow "Row 7 "."""
    parts, size = [], 0.0
    for term, count in counts:
        if count < 0 or not float(count).is_integer():
            raise ValueError(f"has the value {count:g}, but term counts are whole and not negative")
        size += (len(term) + 1) * count
        if size > limits.MAX_TEXT_CHARACTERS:
            raise ValueError("has counts that add up to more than the longest text allowed")
        parts.append(f"{term} " * int(count))
    return "".join(parts).rstrip()


def is_row(text: str) -> bool:
    return _ROW.fullmatch(text) is not None
