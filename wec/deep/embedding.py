"""Runs a frozen encoder, with the pooling and the prefix that it was trained with."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from wec.deep import hardware, network
from wec.deep.arrays import json_value
from wec.deep.batching import infer, padded
from wec.deep.int8 import use_int8
from wec.deep.tokens import Tokens
from wec.store.bundle import Arrays

_TEXTS_AT_ONCE = 4096
# Shows int8 which of a network's activations are large. They are much the same for any text.
_EXAMPLE = (
    "Why was my card charged $42.50 twice? The film is slow, but its last hour is a delight. "
    "Oil prices rose on Monday, as traders in London waited for news; nobody knows what comes next!"
)


class Embedder:
    def __init__(self, arrays: Arrays) -> None:
        settings = json_value(arrays["settings"])
        self._pooling, self._windows = settings["pooling"], settings["windows"]
        self._tokens = Tokens.from_arrays(arrays)
        with hardware.exclusive():
            self._network = network.from_arrays(arrays, classifier=False).to(hardware.device())
            self._precision = network.precision(self._network, settings["precision"], int8=True)
            if self._precision == "int8":
                example = padded(self._tokens.head_and_tail([_EXAMPLE]), self._tokens.pad, 1)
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
