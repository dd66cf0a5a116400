"""A batch's words and where they stand, so that its texts can be cut between them."""

from itertools import groupby
from operator import itemgetter

import numpy as np

from wec.data.normalising import plain
from wec.features.batch import Batch
from wec.features.units import locate_words


class Words:
    """A span of them is a row of three numbers: its text, its first word, and its end."""

    def __init__(self, batch: Batch) -> None:
        self.batch, self.codes = batch, batch.code_points[0]
        self.hashes, self.starts, self.offsets = locate_words(batch.code_points)

    @property
    def spans(self) -> np.ndarray:
        """One for the whole of each text."""
        return np.array([np.arange(len(self.batch)), self.offsets[:-1], self.offsets[1:]]).T.copy()

    def keep(self, spans: np.ndarray) -> Batch:
        """The batch, with each text that has spans cut down to them."""
        if not len(spans):
            return self.batch
        kept, (rows, firsts, ends) = Batch(self.batch), spans.T[:3]
        last = self.batch.code_points[1][rows]
        stops = np.where(ends < self.offsets[rows + 1], self.starts.take(ends, mode="clip"), last)
        from_the_end = zip(rows.tolist(), self.starts[firsts] - last, stops - last, strict=True)
        for row, pieces in groupby(from_the_end, itemgetter(0)):
            text = plain(kept[row])
            kept[row] = " ".join(text[start : stop or None].strip() for _, start, stop in pieces)
        return kept
