"""fastText's lines: a text and its `__label__name` token."""

import re
from collections.abc import Iterator

from wec.data.decoding import read_lines
from wec.data.sources import File
from wec.data.table import Row, Table

_LABEL = re.compile(r"(?<!\S)__label__(\S+)\s?")
_LABEL_AT_AN_END = re.compile(r"^\s*__label__[^\s,;|]+(\s|$)| __label__[^\s,;|]+\s*$")
_LABELS_AFTER_TABS = re.compile(r"[^\t]*(\t+__label__\S+)+\s*")


def recognises(head: str) -> bool:
    lines = [line for line in re.split(r"[\r\n]", head, maxsplit=40)[:40] if line.strip()]
    labelled = [
        bool(_LABEL_AT_AN_END.search(line) or _LABELS_AFTER_TABS.fullmatch(line)) for line in lines
    ]
    # Under a header with a separator, the prefix is only a part of a table's labels.
    return 2 * sum(labelled) > len(lines) and (labelled[0] or "\t" not in lines[0])


def read(file: File, encoding: str) -> Table:
    def rows() -> Iterator[Row]:
        for number, line in enumerate(read_lines(file, encoding), 1):
            if line.strip():
                labels = _LABEL.findall(line)
                label = labels[0] if len(labels) == 1 else labels or None
                yield Row(number, {"text": _LABEL.sub("", line).strip(), "label": label})

    return Table(file.name, ["text", "label"], rows)
