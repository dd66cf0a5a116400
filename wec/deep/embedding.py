"""Runs a frozen encoder, with the pooling and the prefix that it was trained with."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from wec.deep import hardware, hub, network
from wec.deep.arrays import json_array, json_value
from wec.deep.batching import infer, padded
from wec.deep.encoder import Encoder
from wec.deep.int8 import use_int8
from wec.deep.tokens import Tokens
from wec.store.bundle import Arrays

_TEXTS_AT_ONCE = 4096
# Shows int8 which of a network's activations are large. They are much the same for any text.
_EXAMPLE = (
    "Why was my card charged $42.50 twice? The film is slow, but its last hour is a delight. "
    "Oil prices rose on Monday, as traders in London waited for news; nobody knows what comes next!"
)
_POOLINGS = {"cls": "cls", "lasttoken": "last", "max": "max"}  # by sentence-transformers' names


def download(encoder: Encoder) -> Arrays:
    folder = hub.download(encoder.model, encoder.revision)
    config, changes = hub.read_json(folder / "config.json"), {}
    for name in ("num_hidden_layers", "n_layers", "n_layer"):
        if encoder.layers and name in config:
            changes[name] = min(encoder.layers, config[name])
    if encoder.layers and config.get("layer_types"):
        changes["layer_types"] = config["layer_types"][: encoder.layers]
    with hardware.turn(seed=0):  # a layer that the files lack, and nothing uses, is random
        weights = network.to_arrays(network.from_folder(folder, **changes))
    settings = encoder.model_dump() | {"pooling": encoder.pooling or _own_pooling(folder)}
    return {"settings": json_array(settings), **tokens_of(encoder).to_arrays(), **weights}


def tokens_of(encoder: Encoder) -> Tokens:
    folder = hub.download(encoder.model, encoder.revision)
    prefix = _own_prefix(encoder.model, folder) if encoder.prefix is None else encoder.prefix
    return Tokens.from_folder(folder, encoder.tokens, prefix)


def _own_pooling(folder: Path) -> str:
    for module in hub.read_json(folder / "modules.json"):
        if module["type"].endswith("Pooling"):
            config = hub.read_json(folder / Path(module["path"]).name / "config.json")
            modes = [config.get("pooling_mode"), *(key for key, on in config.items() if on is True)]
            for name, pooling in _POOLINGS.items():
                if any(re.match(f"(pooling_mode_)?{name}", str(mode)) for mode in modes):
                    return pooling
    return "mean"


def _own_prefix(model: str, folder: Path) -> str:
    config = hub.read_json(folder / "config_sentence_transformers.json")
    prompts = {name.lower(): text for name, text in (config.get("prompts") or {}).items()}
    default = str(config.get("default_prompt_name")).lower()
    # The E5 family states its prefix in prose alone.
    stated = "query: " if re.search(r"\be5-(small|base|large)", Path(model).name) else ""
    return prompts.get("classification") or prompts.get(default) or stated


class Embedder:
    def __init__(self, arrays: Arrays) -> None:
        settings = json_value(arrays["settings"])
        self._pooling, self._windows = settings["pooling"], settings["windows"]
        self._precision = hardware.choose_precision(settings["precision"], int8=True)
        self._tokens = Tokens.from_arrays(arrays)
        with hardware.turn():
            self._network = network.from_arrays(arrays, classifier=False).to(hardware.device())
            if self._precision == "int8":
                example = padded(self._tokens.ends([_EXAMPLE]), self._tokens.pad, 1)
                use_int8(self._network, lambda: self._pool(*example))

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """Texts x dimensions. A text that occurs twice is embedded once."""
        place_of = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        distinct = list(place_of)
        starts = range(0, len(distinct), _TEXTS_AT_ONCE)
        vectors = np.concatenate([self._embed(distinct[s : s + _TEXTS_AT_ONCE]) for s in starts])
        return vectors if len(distinct) == len(texts) else vectors[[place_of[t] for t in texts]]

    def _embed(self, texts: Sequence[str]) -> np.ndarray:
        by_text = self._tokens.windows(texts, self._windows)
        pieces = [piece for own in by_text for piece in own]
        vectors = infer(self._pool, pieces, self._tokens.pad, self._precision)
        sums = np.add.reduceat(vectors, np.cumsum([0, *map(len, by_text[:-1])]))
        return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)

    def _pool(self, ids: Tensor, mask: Tensor) -> Tensor:
        states = self._network(input_ids=ids, attention_mask=mask).last_hidden_state.float()
        lengths = mask.sum(1)
        if self._pooling == "cls":
            return states[:, 0]
        if self._pooling == "last":
            return states[torch.arange(len(states)), lengths - 1]
        if self._pooling == "max":
            return states.masked_fill(mask[..., None] == 0, -torch.inf).amax(1)
        return (states * mask[..., None]).sum(1) / lengths[:, None]
