"""Fine-tunes a transformer for sequence classification."""

from functools import partial
from itertools import dropwhile
from typing import Any

import numpy as np
from torch import Tensor, nn

from wec.deep import hardware, hub, network
from wec.deep.arrays import json_array, json_value
from wec.deep.batching import infer
from wec.deep.dropout import use_quick_dropout
from wec.deep.epochs import Group, classification_course, train
from wec.deep.tokens import Tokens
from wec.deep.transformer import Transformer
from wec.learners.protocol import Sample, Scorer
from wec.store.bundle import Arrays

_MOST_EPOCHS = 20  # that `min_steps` can ask for


def tokens_of(learner: Transformer) -> Tokens:
    return Tokens.from_folder(hub.download(learner.model, learner.revision), learner.tokens)


def fit(learner: Transformer, sample: Sample) -> Arrays:
    folder = hub.download(learner.model, learner.revision)
    with hardware.turn(sample.seed):
        tokens = tokens_of(learner)
        pieces = tokens.ends(sample.matrix().texts)
        steps = -(-len(pieces) // learner.batch_size)
        classifier = network.from_folder(folder, sample.n_classes, pad_token_id=tokens.pad)
        use_quick_dropout(classifier)
        course = classification_course(
            partial(_logits, classifier),
            pieces,
            sample.labels,
            tokens.pad,
            learner.batch_size,
            hardware.choose_precision(learner.precision),
            epochs=max(learner.epochs, min(-(-learner.min_steps // steps), _MOST_EPOCHS)),
            warmup=learner.warmup,
        )
        free = _above(classifier, learner.frozen)
        groups = [
            Group([p for p in free if p.ndim > 1], learner.learning_rate),
            Group([p for p in free if p.ndim <= 1], learner.learning_rate, decay=0.0),
        ]
        train(classifier, groups, course, sample.seed)
        weights = network.to_arrays(classifier)
    return {"settings": json_array(learner.model_dump()), **tokens.to_arrays(), **weights}


def load(arrays: Arrays) -> Scorer:
    tokens = Tokens.from_arrays(arrays)
    precision = hardware.choose_precision(json_value(arrays["settings"])["precision"])
    with hardware.turn():
        classifier = network.from_arrays(arrays, classifier=True).to(hardware.device())

    def score(features: Any) -> np.ndarray:
        pieces = tokens.ends(features.texts)
        return infer(partial(_logits, classifier), pieces, tokens.pad, precision)

    return score


def _logits(classifier: nn.Module, ids: Tensor, mask: Tensor) -> Tensor:
    return classifier(input_ids=ids, attention_mask=mask).logits


def _above(classifier: Any, frozen: float) -> list[nn.Parameter]:
    """The parameters above the lowest share `frozen` of the layers, and above the embeddings."""
    depth = getattr(classifier.config, "num_hidden_layers", None)
    stacks = [m for m in classifier.modules() if isinstance(m, nn.ModuleList) and len(m) == depth]
    if not frozen or not stacks:
        return list(classifier.parameters())
    lowest = next(stacks[0][int(frozen * len(stacks[0]))].parameters())
    return list(dropwhile(lambda parameter: parameter is not lowest, classifier.parameters()))
