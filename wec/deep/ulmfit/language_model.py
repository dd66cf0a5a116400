"""ULMFiT's first stage: the language model. It sees no labels, so one fit serves every fold."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

import numpy as np
from pydantic import Field
lazy import torch
lazy from torch import Tensor, nn

from wec.deep.hub import digest_files
from wec.deep.part import DeepPart
from wec.deep.ulmfit import archive
from wec.deep.ulmfit.words import MARKERS, Vocabulary, choose_vocabulary
from wec.errors import InputError
from wec.features.protocol import Transform
from wec.features.text import Texts
from wec.store.bundle import Arrays
lazy from wec.deep import hardware
lazy from wec.deep.arrays import json_array, weight_arrays
lazy from wec.deep.epochs import ParameterGroup, TrainingPlan, train
lazy from wec.deep.torch_file import read_tensors
lazy from wec.deep.ulmfit.awd_lstm import NextWord, State

FLOOR, BETAS = 1 / 32, (0.8, 0.99)
_SPAN = 72  # tokens that a gradient goes back through
_LAYER_RATIO = 2.6  # each layer's rate over that of the one below

Span = tuple[np.ndarray, bool]  # streams x tokens, and whether it opens an epoch


class LanguageModel(DeepPart):
    archive: str = "https://s3.amazonaws.com/fast-ai-modelzoo/wt103-fwd.tgz"
    revision: str | None = None  # filled in by `pin`
    pretrained: bool = True
    embedding: int = Field(400, ge=1)  # the three sizes of a model that is not pretrained
    hidden: int = Field(1152, ge=1)
    layers: int = Field(3, ge=1)
    vocabulary: int = Field(30_000, ge=len(MARKERS))
    epochs: int = Field(3, ge=0)
    batch_size: int = Field(32, ge=1)
    learning_rate: float = Field(1e-3, gt=0)
    dropout: float = Field(0.5, ge=0, lt=2)  # multiplies all of AWD-LSTM's dropouts

    def pin(self) -> dict[str, Any]:
        return {"revision": digest_files(archive.files(self.archive))} if self.pretrained else {}

    def fetch(self) -> None:
        self.pin()
        import_module("wec.deep.ulmfit.awd_lstm")

    def fit(self, texts: Sequence[str]) -> tuple[Arrays, Texts]:
        # One seed, so that runs with different seeds share this costly stage.
        with hardware.exclusive(seed=0):
            if self.pretrained:
                known, original = read_pretrained(self.archive)
                vocabulary = choose_vocabulary(texts, known, self.vocabulary)
                widths = _widths(original)
                network = NextWord(len(vocabulary), widths, self.dropout)
                network.load_state_dict(renumbered(original, known, vocabulary))
            else:
                vocabulary = choose_vocabulary(texts, [], self.vocabulary)
                widths = [self.embedding, *[self.hidden] * (self.layers - 1)]
                widths.append(self.embedding)
                network = NextWord(len(vocabulary), widths, self.dropout)
            to_ids = Vocabulary(vocabulary)
            pieces = [np.array(to_ids(text), np.int32) for text in texts]
            train(network, _groups(network, self), _plan(network, pieces, self), seed=0)
            shape = {"vocabulary": vocabulary, "widths": widths, "pretrained": self.pretrained}
            start = {"shape": json_array(shape), **weight_arrays(network.body)}
        return {}, Texts(texts, start)  # the classifier saves its own, further tuned weights

    def load(self, arrays: Arrays) -> Transform:
        return Texts


def read_pretrained(source: str) -> tuple[list[str], dict[str, Tensor]]:
    """fastai's tokens, and its weights under the names of `NextWord`."""
    weights_file, tokens_file = archive.files(source)
    tokens = archive.read_tokens(tokens_file)
    try:
        saved = read_tensors(weights_file)
        saved = saved.get("model", saved)
        state = {"body.embedding.weight": saved["0.encoder.weight"]}
        state["bias"] = saved["1.decoder.bias"]
        for depth in range(sum(name.endswith("weight_hh_l0_raw") for name in saved)):
            theirs, ours = f"0.rnns.{depth}", f"body.layers.{depth}"
            state[f"{ours}.weight_hh_l0"] = saved[f"{theirs}.weight_hh_l0_raw"]
            for name in ("weight_ih_l0", "bias_ih_l0", "bias_hh_l0"):
                state[f"{ours}.{name}"] = saved[f"{theirs}.module.{name}"]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{weights_file} is not the weights of a fastai AWD-LSTM, as tensors and nothing else."
        ) from error
    if len(tokens) != len(state["bias"]):
        raise InputError(f"{tokens_file} has {len(tokens)} tokens, and its weights have not.")
    return tokens, state


def renumbered(
    state: dict[str, Tensor], known: list[str], vocabulary: list[str]
) -> dict[str, Tensor]:
    """The weights for another vocabulary. A new word starts from the mean of the known ones."""
    number_of = {word: number for number, word in enumerate(known)}
    rows = [number_of.get(word, len(known)) for word in vocabulary]
    return state | {
        name: torch.cat([state[name], state[name].mean(0, keepdim=True)])[rows]
        for name in ("body.embedding.weight", "bias")
    }


def _widths(state: dict[str, Tensor]) -> list[int]:
    by_width = ("embedding.weight", "weight_hh_l0")
    return [weights.shape[1] for name, weights in state.items() if name.endswith(by_width)]


def _groups(network: NextWord, settings: LanguageModel) -> list[ParameterGroup]:
    """A pretrained model first learns its new words, and changes its lower layers least."""
    rate = settings.learning_rate
    if not settings.pretrained:
        return [ParameterGroup(list(network.parameters()), rate)]
    return [ParameterGroup([network.body.embedding.weight, network.bias], rate)] + [
        ParameterGroup(
            list(layer.parameters()), rate / _LAYER_RATIO**depth, int(settings.epochs > 1)
        )
        for depth, layer in enumerate(reversed(network.body.layers))
    ]


def _plan(
    network: NextWord, pieces: list[np.ndarray], settings: LanguageModel
) -> TrainingPlan[Span]:
    state: State | None = None

    def batches(random: np.random.Generator) -> list[Span]:
        """All texts end to end, cut into streams that are read side by side."""
        whole = np.concatenate([pieces[row] for row in random.permutation(len(pieces))])
        count = max(1, min(settings.batch_size, len(whole) // _SPAN))
        streams = whole[: len(whole) // count * count].reshape(count, -1)
        starts = range(0, streams.shape[1] - 1, _SPAN)
        return [(streams[:, start : start + _SPAN + 1], start == 0) for start in starts]

    def loss(span: Span) -> Tensor:
        nonlocal state
        ids = torch.tensor(span[0], dtype=torch.long, device=hardware.device())
        logits, penalty, state = network(ids[:, :-1], None if span[1] else state)
        return nn.functional.cross_entropy(logits.flatten(0, 1), ids[:, 1:].flatten()) + penalty

    return TrainingPlan(
        settings.epochs, batches, lambda s: s[0].size, loss, floor=FLOOR, betas=BETAS
    )
