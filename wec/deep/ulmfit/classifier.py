"""ULMFiT's second stage: a classifier on the language model, unfrozen from the top down."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any, ClassVar

import numpy as np
from pydantic import Field
lazy import torch

from wec.deep.part import DeepPart
from wec.deep.ulmfit.language_model import BETAS, FLOOR
from wec.deep.ulmfit.words import PAD, Vocabulary, tokenise
from wec.learners.protocol import Output, Sample, Scorer
from wec.store.bundle import Arrays
lazy from wec.deep import hardware
lazy from wec.deep.arrays import json_array, json_value, weight_arrays, weight_tensors
lazy from wec.deep.batching import head_and_tail, infer
lazy from wec.deep.epochs import ParameterGroup, classification_plan, train
lazy from wec.deep.ulmfit.awd_lstm import Classifier

_BATCH_NORM_ROWS = 2000


class ULMFiT(DeepPart):
    output: ClassVar[Output] = "logits"

    folds: int | None = Field(None, ge=2)  # if the run has more
    epochs: int = Field(6, ge=1)
    batch_size: int = Field(32, ge=4)  # batch normalisation needs several rows
    # The defaults of these two depend on whether the language model was pretrained.
    learning_rate: float | None = Field(None, gt=0)  # of the top layer
    rate_ratio: float | None = Field(None, ge=1)  # the top layer's rate over the lowest one's
    dropout: float = Field(0.5, ge=0, lt=2)
    tokens: int = Field(400, ge=16)

    def fetch(self) -> None:
        import_module("wec.deep.ulmfit.awd_lstm")

    def fit(self, sample: Sample) -> Arrays:
        own = sample.matrix()
        shape = json_value(own.start["shape"])
        pretrained = shape.pop("pretrained", True)
        shape |= {"classes": sample.n_classes, "tokens": self.tokens}
        pieces = _pieces(own.texts, Vocabulary(shape["vocabulary"]), self.tokens)
        with hardware.exclusive(sample.seed):
            network = _network(shape, self.dropout)
            network.body.load_state_dict(weight_tensors(own.start))
            plan = classification_plan(
                network,
                pieces,
                sample.labels,
                PAD,
                self.batch_size,
                "float32",
                sample.weights,
                epochs=self.epochs,
                floor=FLOOR,
                betas=BETAS,
            )
            train(network, groups(network, self, pretrained), plan, sample.seed)
            some = pieces[:: -(-len(pieces) // _BATCH_NORM_ROWS)]
            pooled = infer(network.pool, some, PAD, "float32")
            network.update_batch_norm(torch.from_numpy(pooled).to(hardware.device()))
            return {"shape": json_array(shape), **weight_arrays(network)}

    def load(self, arrays: Arrays) -> Scorer:
        shape = json_value(arrays["shape"])
        to_ids = Vocabulary(shape["vocabulary"])
        with hardware.exclusive(seed=0):
            network = _network(shape, 0.0)
            network.load_state_dict(weight_tensors(arrays))
            network.to(hardware.device()).eval()
        return lambda own: infer(
            network, _pieces(own.texts, to_ids, shape["tokens"]), PAD, "float32"
        )

    def long_texts(self, texts: Sequence[str]) -> tuple[float, str]:
        share = sum(len(tokenise(text)) > self.tokens for text in texts) / len(texts)
        return share, f"{self.tokens} tokens. It reads their head and tail"


def groups(network: Classifier, settings: ULMFiT, pretrained: bool = True) -> list[ParameterGroup]:
    """From the head down to the embedding, each layer learns more slowly and starts later.

    One layer is unfrozen in each epoch, or several if there are fewer epochs than layers.
    That protects what a pretrained model knows. Any other must learn at full rate from the start.
    """
    layers = [network.head, *reversed(network.body.layers), network.body.embedding]
    top, ratio, stages = (
        (2e-3, 100, min(settings.epochs, len(layers))) if pretrained else (1e-2, 1, 1)
    )
    ratios = np.geomspace(1, settings.rate_ratio or ratio, len(layers))
    rates = (settings.learning_rate or top) / ratios
    return [
        ParameterGroup(list(layer.parameters()), float(rate), depth * stages // len(layers))
        for depth, (layer, rate) in enumerate(zip(layers, rates, strict=True))
    ]


def _network(shape: dict[str, Any], dropout: float) -> Classifier:
    return Classifier(len(shape["vocabulary"]), shape["widths"], shape["classes"], dropout)


def _pieces(texts: Sequence[str], to_ids: Vocabulary, limit: int) -> list[np.ndarray]:
    return [np.array(head_and_tail(to_ids(text), limit), np.int32) for text in texts]
