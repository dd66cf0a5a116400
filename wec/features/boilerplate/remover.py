"""Learns from the training texts what boilerplate is, and removes it from any text."""

from collections.abc import Sequence

import numpy as np

from wec.features.batch import Batch, batches
from wec.features.boilerplate import foreign, repeated
from wec.features.boilerplate.words import Words
from wec.store.bundle import Arrays

_SAMPLE_CHARACTERS = 2**21
_END_CHARACTERS = 2500  # of each end of a sampled text


def learn_boilerplate(texts: Sequence[str], labels: np.ndarray) -> Arrays:
    """Hashes and numbers, from an evenly spaced sample of the texts."""
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    step = lengths.clip(max=2 * _END_CHARACTERS).sum() // _SAMPLE_CHARACTERS + 1
    sample = Batch(map(_ends, texts[::step]))
    # Copies of one text do not make its passages common.
    label_of = dict(zip(sample, labels[::step].tolist(), strict=True))
    words = Words(Batch(label_of))
    arrays = repeated.learn(words, np.array(list(label_of.values())))
    words = words if len(label_of) == len(sample) else Words(sample)
    arrays |= foreign.learn(repeated.remove(words, arrays))
    if (lengths > 2 * _END_CHARACTERS).mean() > 0.01:  # the sample does not show how long they get
        arrays["usual_length"][:] = np.inf
    return arrays


class Remover:
    """Removes the passages that training found repeated, and then foreign openings and endings."""

    def __init__(self, arrays: Arrays) -> None:
        # Copied, as Numba would compile again for a file's read-only arrays.
        self._arrays = {name: array.copy() for name, array in arrays.items()}
        self._table = foreign.table_of(arrays)

    def __call__(self, texts: Sequence[str]) -> list[str]:
        return [text for batch in batches(texts) for text in self.clean(batch)[0]]

    def clean(self, batch: Batch) -> tuple[Batch, np.ndarray]:
        """Also a factor for each text's logits, below 1 where boilerplate may be left."""
        words = repeated.remove(Words(batch), self._arrays)
        spans, trust = foreign.trim(words, self._table, self._arrays)
        return words.keep(spans), trust


def _ends(text: str) -> str:
    if len(text) <= 2 * _END_CHARACTERS:
        return text
    return f"{text[:_END_CHARACTERS]}\n{text[-_END_CHARACTERS:]}"
