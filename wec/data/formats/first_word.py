"""Lines of a label, a space and the text, as in TREC's questions."""

from collections import Counter
from collections.abc import Iterator

from wec.data.decoding import read_lines
from wec.data.sources import File
from wec.data.table import Hints, Row, Table

COLUMN = "first_word"


def recognises(head: str, hints: Hints) -> bool:
    """Plain sentences often start alike too, so the user is asked where this is not evident."""
    is_asked = COLUMN in hints.names
    if not (is_asked or hints.labelled):
        return False
    lines = [line for line in head.splitlines()[:1000] if line.strip()]
    if any(sum(mark in line for line in lines) > 0.9 * len(lines) for mark in "\t,;|"):
        return False  # a table
    pairs = [pair for line in lines if len(pair := line.split(maxsplit=1)) == 2]
    if is_asked and hints.labelled:
        return bool(pairs)
    counts = Counter(word for word, _ in pairs)
    repeated = sum(count for count in counts.values() if count > 1)
    # A label does not look like the start of a sentence, and what follows it does.
    apart = sum(
        any(map(str.isdigit, word)) or "_" in word or ":" in word[:-1]
        if text[0].islower()
        else word.islower() or word.isupper() or not word.isalpha()
        for word, text in pairs
    )
    return len(counts) > 1 and repeated >= max(10, 0.95 * len(lines)) and 2 * apart > len(lines)


def read(file: File, encoding: str) -> Table:
    def rows() -> Iterator[Row]:
        for number, line in enumerate(read_lines(file, encoding), 1):
            if parts := line.strip().split(maxsplit=1):
                yield Row(number, dict(zip([COLUMN, "text"], parts, strict=False)))

    return Table(file.name, [COLUMN, "text"], rows, label_columns=[COLUMN])
