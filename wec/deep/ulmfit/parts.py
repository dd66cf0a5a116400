"""ULMFiT's two stages. The language model sees no labels, so one fit of it serves every fold."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any, ClassVar

from pydantic import Field

from wec.deep.hub import digest_files
from wec.deep.part import DeepPart
from wec.deep.ulmfit import archive, words
from wec.features.protocol import Transform
from wec.features.text import Texts
from wec.learners.protocol import Output, Sample, Scorer
from wec.store.bundle import Arrays
lazy from wec.deep.ulmfit import classifier, language_model


class LanguageModel(DeepPart):
    archive: str = "https://s3.amazonaws.com/fast-ai-modelzoo/wt103-fwd.tgz"
    revision: str | None = None  # filled in by `pin`
    pretrained: bool = True
    embedding: int = Field(400, ge=1)  # the three sizes of a model that is not pretrained
    hidden: int = Field(1152, ge=1)
    layers: int = Field(3, ge=1)
    vocabulary: int = Field(30_000, ge=len(words.MARKERS))
    epochs: int = Field(3, ge=0)
    batch_size: int = Field(32, ge=1)
    learning_rate: float = Field(1e-3, gt=0)
    dropout: float = Field(0.5, ge=0, lt=2)  # multiplies all of AWD-LSTM's dropouts

    def pin(self) -> dict[str, Any]:
        return {"revision": digest_files(archive.files(self.archive))} if self.pretrained else {}

    def fetch(self) -> None:
        self.pin()
        import_module("wec.deep.ulmfit.language_model")

    def fit(self, texts: Sequence[str]) -> tuple[Arrays, Texts]:

        # The classifier saves its own, further tuned copy of these weights.
        return {}, Texts(texts, language_model.fit(self, texts))

    def load(self, arrays: Arrays) -> Transform:
        return Texts


class ULMFiT(DeepPart):
    output: ClassVar[Output] = "logits"

    folds: int | None = Field(None, ge=2)  # if the run has more
    epochs: int = Field(6, ge=1)
    batch_size: int = Field(32, ge=4)  # batch normalisation needs company
    learning_rate: float = Field(2e-3, gt=0)  # of the top layer
    rate_ratio: float = Field(100, ge=1)  # the top layer's rate over the lowest one's
    dropout: float = Field(0.5, ge=0, lt=2)
    tokens: int = Field(400, ge=16)

    def fetch(self) -> None:
        import_module("wec.deep.ulmfit.classifier")

    def fit(self, sample: Sample) -> Arrays:
        return classifier.fit(self, sample)

    def load(self, arrays: Arrays) -> Scorer:
        return classifier.load(arrays)

    def long_texts(self, texts: Sequence[str]) -> tuple[float, str]:
        share = sum(len(words.tokenise(text)) > self.tokens for text in texts) / len(texts)
        return share, f"{self.tokens} tokens. It reads their head and tail"
