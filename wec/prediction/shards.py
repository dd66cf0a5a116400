"""Cuts the texts of large files into shards, and hands their labels back in order."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from zlib import crc32

from wec.data import limits
from wec.data.columns import choose_text
from wec.data.corpus import Columns
from wec.data.options import Reading
from wec.data.reader import hints_from, open_table
from wec.data.sources import find_sources
from wec.data.table import batches, text_of
from wec.errors import InputError
from wec.prediction.rule import Predictions


def text_shards(
    sources: Sequence[str], reading: Reading, columns: Columns | None, most: int
) -> Iterator[list[str]]:
    """The usable texts. No shard spans two files, so a new file leaves the others' shards alone."""
    for source in find_sources(sources, limits.MAX_STREAMED_BYTES):
        table = open_table(source, hints_from(reading, columns, labelled=False))
        names = choose_text(table, reading, columns)
        found = (text_of(row, names) for row in table.rows())
        yield from batches((text for text, problem in found if not problem), len, most)


def checksums(texts: Iterable[str]) -> list[int]:
    return [crc32(text.encode()) for text in texts]


class Replay:
    """Stands in for a model in `label_rows`, with labels that were made elsewhere."""

    def __init__(
        self, example: Predictions, shards: Iterable[tuple[list[int], Predictions]]
    ) -> None:
        """`example` answers the first question, which only asks for the columns and their types.

        A shard is its texts' checksums, and their columns.
        """
        self._example: Predictions | None = example
        self._names = list(example)
        self._rows = (
            row
            for sums, table in shards
            for row in zip(sums, *map(table.get, example), strict=True)
        )

    def __call__(self, texts: list[str]) -> Predictions:
        if example := self._example:
            self._example = None
            return example
        rows = list(islice(self._rows, len(texts)))
        if [row[0] for row in rows] != checksums(texts):
            raise InputError("The input changed while it was being labelled. Run again.")
        return {name: [row[place] for row in rows] for place, name in enumerate(self._names, 1)}
