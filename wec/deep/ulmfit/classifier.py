"""ULMFiT's second stage: a classifier on the language model, thawed from the top down."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from wec.deep import hardware
from wec.deep.arrays import json_array, json_value, weight_arrays, weight_tensors
from wec.deep.batching import head_and_tail, infer
from wec.deep.epochs import Group, classification_course, train
from wec.deep.ulmfit.awd_lstm import Classifier
from wec.deep.ulmfit.language_model import BETAS, FLOOR
from wec.deep.ulmfit.parts import ULMFiT
from wec.deep.ulmfit.words import PAD, Numbering
from wec.learners.protocol import Sample, Scorer
from wec.store.bundle import Arrays

_SETTLING_ROWS = 2000


def fit(settings: ULMFiT, sample: Sample) -> Arrays:
    own = sample.matrix()
    shape = json_value(own.start["shape"])
    shape |= {"classes": sample.n_classes, "tokens": settings.tokens}
    pieces = _pieces(own.texts, Numbering(shape["vocabulary"]), settings.tokens)
    with hardware.turn(sample.seed):
        network = _network(shape, settings.dropout)
        network.body.load_state_dict(weight_tensors(own.start))
        course = classification_course(
            network,
            pieces,
            sample.labels,
            PAD,
            settings.batch_size,
            "float32",
            epochs=settings.epochs,
            floor=FLOOR,
            betas=BETAS,
        )
        train(network, groups(network, settings), course, sample.seed)
        some = pieces[:: -(-len(pieces) // _SETTLING_ROWS)]
        pooled = infer(network.pool, some, PAD, "float32")
        network.settle(torch.from_numpy(pooled).to(hardware.device()))
        return {"shape": json_array(shape), **weight_arrays(network)}


def load(arrays: Arrays) -> Scorer:
    shape = json_value(arrays["shape"])
    number = Numbering(shape["vocabulary"])
    with hardware.turn(seed=0):
        network = _network(shape, 0.0)
        network.load_state_dict(weight_tensors(arrays))
        network.to(hardware.device()).eval()
    return lambda own: infer(network, _pieces(own.texts, number, shape["tokens"]), PAD, "float32")


def groups(network: Classifier, settings: ULMFiT) -> list[Group]:
    """From the head down to the embedding, each layer learns more slowly and starts later.

    One layer thaws in each epoch, or several if there are fewer epochs than layers.
    """
    layers = [network.head, *reversed(network.body.layers), network.body.embedding]
    rates = settings.learning_rate / np.geomspace(1, settings.rate_ratio, len(layers))
    thawing = min(settings.epochs, len(layers))
    return [
        Group(list(layer.parameters()), float(rate), depth * thawing // len(layers))
        for depth, (layer, rate) in enumerate(zip(layers, rates, strict=True))
    ]


def _network(shape: dict[str, Any], dropout: float) -> Classifier:
    return Classifier(len(shape["vocabulary"]), shape["widths"], shape["classes"], dropout)


def _pieces(texts: Sequence[str], number: Numbering, limit: int) -> list[np.ndarray]:
    return [np.array(head_and_tail(number(text), limit), np.int32) for text in texts]
