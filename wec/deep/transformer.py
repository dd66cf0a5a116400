"""The learner that fine-tunes a pretrained transformer."""

from collections.abc import Sequence
from functools import partial
from itertools import dropwhile
from typing import Any, ClassVar

import numpy as np
from pydantic import Field
lazy from torch import Tensor, nn

from wec.deep import hub
from wec.deep.part import Pretrained
from wec.learners.protocol import Output, Sample, Scorer
from wec.store.bundle import Arrays
lazy from wec.deep import hardware, network
lazy from wec.deep.arrays import json_array, json_value
lazy from wec.deep.batching import infer
lazy from wec.deep.dropout import use_quick_dropout
lazy from wec.deep.epochs import ParameterGroup, classification_plan, train
lazy from wec.deep.tokens import Tokens

_MAX_EPOCHS = 20  # that `min_steps` can ask for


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
        folder = hub.download(self.model, self.revision)
        with hardware.exclusive(sample.seed):
            tokens = self._tokens()
            pieces = tokens.head_and_tail(sample.matrix().texts)
            steps = -(-len(pieces) // self.batch_size)
            classifier = network.from_folder(folder, sample.n_classes, pad_token_id=tokens.pad)
            use_quick_dropout(classifier)
            plan = classification_plan(
                partial(_logits, classifier),
                pieces,
                sample.labels,
                tokens.pad,
                self.batch_size,
                network.precision(classifier, self.precision),
                sample.weights,
                epochs=max(self.epochs, min(-(-self.min_steps // steps), _MAX_EPOCHS)),
                warmup=self.warmup,
            )
            free = _trainable(classifier, self.frozen)
            groups = [
                ParameterGroup([p for p in free if p.ndim > 1], self.learning_rate),
                ParameterGroup([p for p in free if p.ndim <= 1], self.learning_rate, decay=0.0),
            ]
            train(classifier, groups, plan, sample.seed)
            weights = network.to_arrays(classifier)
        return {"settings": json_array(self.model_dump()), **tokens.to_arrays(), **weights}

    def load(self, arrays: Arrays) -> Scorer:
        tokens = Tokens.from_arrays(arrays)
        with hardware.exclusive():
            classifier = network.from_arrays(arrays, classifier=True).to(hardware.device())
        precision = network.precision(classifier, json_value(arrays["settings"])["precision"])

        def score(features: Any) -> np.ndarray:
            pieces = tokens.head_and_tail(features.texts)
            return infer(partial(_logits, classifier), pieces, tokens.pad, precision)

        return score

    def long_texts(self, texts: Sequence[str]) -> tuple[float, str]:
        tokens = self._tokens()
        return tokens.share_too_long(texts), f"{tokens.limit} tokens. It reads their head and tail"

    def _tokens(self) -> Tokens:
        return Tokens.from_folder(hub.download(self.model, self.revision), self.tokens)


def _logits(classifier: nn.Module, ids: Tensor, mask: Tensor) -> Tensor:
    return classifier(input_ids=ids, attention_mask=mask).logits


def _trainable(classifier: Any, frozen: float) -> list[nn.Parameter]:
    """The parameters above the lowest share `frozen` of the layers, and above the embeddings."""
    depth = getattr(classifier.config, "num_hidden_layers", None)
    stacks = [m for m in classifier.modules() if isinstance(m, nn.ModuleList) and len(m) == depth]
    if not frozen or not stacks:
        return list(classifier.parameters())
    lowest = next(stacks[0][int(frozen * len(stacks[0]))].parameters())
    return list(dropwhile(lambda parameter: parameter is not lowest, classifier.parameters()))
