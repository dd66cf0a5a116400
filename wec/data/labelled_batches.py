"""Streaming labelled rows, to score a model on them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from wec.data import limits
from wec.data.corpus import Columns
from wec.data.examples import Examples
from wec.data.label_cells import class_key
from wec.data.labels import joined_labels, several_labels
from wec.data.options import Reading
from wec.data.sources import find_sources
from wec.data.table import batches
from wec.data.values import caseless, counted, listed, quoted
from wec.errors import InputError

BATCH_ROWS = 4096


def labelled_batches(
    sources: Sequence[str],
    reading: Reading,
    columns: Columns | None,
    classes: Sequence[str],
    notes: list[str],
) -> Iterator[tuple[list[str], list[str]]]:
    """Texts and labels, spelled as in `classes`. `notes` is filled after the last batch."""
    # The last row of an id is known only at the end, so with ids the rows are held in memory.
    max_bytes = limits.MAX_TRAINING_BYTES if reading.id else limits.MAX_STREAMED_BYTES
    examples = Examples(find_sources(sources, max_bytes), reading, columns, classes)
    exact = set(classes)
    by_folded = {caseless(name): name for name in reversed(classes)}
    by_key = {class_key(name): name for name in reversed(classes)}

    def spelled(label: str) -> str:
        return by_folded.get(caseless(label)) or by_key.get(class_key(label), label)

    unseen: Counter[str] = Counter()
    places: dict[str, str] = {}  # where each unseen label first occurs
    labels: list[str] = []
    rows = examples.usable(examples.latest(examples))
    for batch in batches(rows, lambda row: len(row.text), BATCH_ROWS):
        labels = [row.label if row.label in exact else spelled(row.label) for row in batch]
        for row, label in zip(batch, labels, strict=True):
            if label not in exact:
                unseen[label] += 1
                places.setdefault(label, row.where)
        if len(unseen) > limits.MAX_CLASSES and examples.columns:
            raise InputError(
                f"The label column {quoted(examples.columns.label)} has more than the limit of "
                f"{limits.MAX_CLASSES:,} classes. If it is an id, name another with --label."
            )
        yield [row.text for row in batch], labels
    if not labels:
        raise examples.nothing_usable()
    joined = joined_labels([*exact, *unseen]) if unseen else set()
    if joined and exact.isdisjoint(joined):  # otherwise the model's own classes are combinations
        first = next(label for label in places if label in joined)
        raise several_labels(places[first], first)
    notes += examples.notes()
    if unseen:
        notes.append(
            f"Labels not seen in training count as errors, in {counted(unseen.total(), 'row')}: "
            f"{listed(label for label, _ in unseen.most_common())}."
        )
