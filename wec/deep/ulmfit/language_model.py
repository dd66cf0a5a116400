"""ULMFiT's first stage: the language model learns the user's texts."""

import pickle
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from wec.deep import hardware
from wec.deep.arrays import json_array, weight_arrays
from wec.deep.epochs import Course, Group, train
from wec.deep.ulmfit import archive
from wec.deep.ulmfit.awd_lstm import NextWord, State
from wec.deep.ulmfit.parts import LanguageModel
from wec.deep.ulmfit.words import Numbering, choose_vocabulary
from wec.errors import InputError
from wec.store.bundle import Arrays

FLOOR, BETAS = 1 / 32, (0.8, 0.99)
_SPAN = 72  # tokens that a gradient goes back through
_LAYER_RATIO = 2.6  # each layer's rate over that of the one below

Span = tuple[np.ndarray, bool]  # streams x tokens, and whether it opens an epoch


def fit(settings: LanguageModel, texts: Sequence[str]) -> Arrays:
    # One seed, so that runs with different seeds share this costly stage.
    with hardware.turn(seed=0):
        if settings.pretrained:
            known, original = read_pretrained(settings.archive)
            vocabulary = choose_vocabulary(texts, known, settings.vocabulary)
            widths = _widths(original)
            network = NextWord(len(vocabulary), widths, settings.dropout)
            network.load_state_dict(renumbered(original, known, vocabulary))
        else:
            vocabulary = choose_vocabulary(texts, [], settings.vocabulary)
            widths = [settings.embedding, *[settings.hidden] * (settings.layers - 1)]
            widths.append(settings.embedding)
            network = NextWord(len(vocabulary), widths, settings.dropout)
        number = Numbering(vocabulary)
        pieces = [np.array(number(text), np.int32) for text in texts]
        train(network, _groups(network, settings), _course(network, pieces, settings), seed=0)
        shape = {"vocabulary": vocabulary, "widths": widths}
        return {"shape": json_array(shape), **weight_arrays(network.body)}


def read_pretrained(source: str) -> tuple[list[str], dict[str, Tensor]]:
    """fastai's tokens, and its weights under the names of `NextWord`."""
    weights_file, tokens_file = archive.files(source)
    tokens = archive.read_tokens(tokens_file)
    try:
        saved = torch.load(weights_file, map_location="cpu", weights_only=True)
        saved = saved.get("model", saved)
        state = {"body.embedding.weight": saved["0.encoder.weight"]}
        state["bias"] = saved["1.decoder.bias"]
        for depth in range(sum(name.endswith("weight_hh_l0_raw") for name in saved)):
            theirs, ours = f"0.rnns.{depth}", f"body.layers.{depth}"
            state[f"{ours}.weight_hh_l0"] = saved[f"{theirs}.weight_hh_l0_raw"]
            for name in ("weight_ih_l0", "bias_ih_l0", "bias_hh_l0"):
                state[f"{ours}.{name}"] = saved[f"{theirs}.module.{name}"]
    except (pickle.UnpicklingError, RuntimeError, EOFError, KeyError, AttributeError) as error:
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


def _groups(network: NextWord, settings: LanguageModel) -> list[Group]:
    """A pretrained model first settles its new words, and changes its lower layers least."""
    rate = settings.learning_rate
    if not settings.pretrained:
        return [Group(list(network.parameters()), rate)]
    return [Group([network.body.embedding.weight, network.bias], rate)] + [
        Group(list(layer.parameters()), rate / _LAYER_RATIO**depth, int(settings.epochs > 1))
        for depth, layer in enumerate(reversed(network.body.layers))
    ]


def _course(network: NextWord, pieces: list[np.ndarray], settings: LanguageModel) -> Course[Span]:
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

    return Course(settings.epochs, batches, lambda s: s[0].size, loss, floor=FLOOR, betas=BETAS)
