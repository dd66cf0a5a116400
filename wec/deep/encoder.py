"""A frozen encoder: the representation that gives each text one vector."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from wec.deep.part import Pretrained
from wec.features.protocol import Transform
from wec.store.bundle import Arrays
lazy from wec.deep import embedding


class Encoder(Pretrained):
    windows: int = Field(3, ge=1)  # the most pieces of one text
    layers: int | None = Field(None, ge=1)  # stop after this many
    pooling: Literal["mean", "cls", "last", "max"] | None = None  # default: the model's own
    prefix: str | None = None  # default: the model's own

    def arrays(self) -> Arrays:
        """All that `load` needs. It does not depend on any text."""
        return embedding.download(self)

    def fit(self, texts: Sequence[str]) -> tuple[Arrays, np.ndarray]:
        arrays = self.arrays()
        return arrays, self.load(arrays)(texts)

    def load(self, arrays: Arrays) -> Transform:
        return embedding.Embedder(arrays)

    def long_texts(self, texts: Sequence[str]) -> tuple[float, str]:
        tokens = embedding.tokens_of(self)
        return tokens.share_too_long(texts), (
            f"{tokens.limit} tokens. It averages up to {self.windows} windows of each, "
            "spread from start to end"
        )
