"""The texts as they are, for learners that read them with a tokenizer of their own."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from wec.features.protocol import Transform
from wec.store.bundle import Arrays


@dataclass(frozen=True)
class Texts:
    texts: Sequence[str]
    start: Arrays = field(default_factory=dict)  # weights that were learned without labels

    def __getitem__(self, rows: np.ndarray) -> Texts:
        return Texts([self.texts[row] for row in rows], self.start)


class PlainText:
    def fit(self, texts: Sequence[str]) -> tuple[Arrays, Texts]:
        return {}, Texts(texts)

    def load(self, arrays: Arrays) -> Transform:
        return Texts
