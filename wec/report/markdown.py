"""Markdown in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence

_MARKUP = re.compile(r"[\\`*_\[\]<>|#&~!$:@]|(?<=www)\.")


def plain(value: object) -> str:
    """Floats are shares, and show as percentages."""
    text = f"{value:.2%}" if isinstance(value, float) else " ".join(str(value).split())
    return _MARKUP.sub(lambda mark: f"\\{mark[0]}", text)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [list(map(plain, header)), [":--", *["--:"] * (len(header) - 1)]]
    lines += [list(map(plain, row)) for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
