"""The learner that fine-tunes a pretrained transformer."""

from collections.abc import Sequence
from typing import ClassVar

from pydantic import Field

from wec.deep.part import Pretrained
from wec.learners.protocol import Output, Sample, Scorer
from wec.store.bundle import Arrays
lazy from wec.deep import fine_tuning


class Transformer(Pretrained):
    output: ClassVar[Output] = "logits"

    folds: int | None = Field(2, ge=2)  # if the run has more
    epochs: int = Field(2, ge=1)
    min_steps: int = Field(200, ge=0)  # few rows get more epochs, to reach this many updates
    batch_size: int = Field(32, ge=1)
    learning_rate: float = Field(5e-5, gt=0)
    warmup: float = Field(0.1, ge=0, lt=1)
    frozen: float = Field(0.25, ge=0, lt=1)  # this share of the layers, from the lowest

    def fit(self, sample: Sample) -> Arrays:
        return fine_tuning.fit(self, sample)

    def load(self, arrays: Arrays) -> Scorer:
        return fine_tuning.load(arrays)

    def long_texts(self, texts: Sequence[str]) -> tuple[float, str]:
        tokens = fine_tuning.tokens_of(self)
        return tokens.share_too_long(texts), f"{tokens.limit} tokens. It reads their head and tail"
