"""AWD-LSTM (Merity, Keskar and Socher, 2017), with ULMFiT's two heads."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from wec.deep.ulmfit.words import PAD

State = list[tuple[Tensor, Tensor] | None]  # for each layer, the hidden and the cell state


class Dropouts(NamedTuple):
    word: float  # whole rows of the embedding
    input: float
    weight: float  # hidden-to-hidden weights
    hidden: float  # between layers
    output: float

    def times(self, factor: float) -> Dropouts:
        return Dropouts(*(share * factor for share in self))


class AWDLSTM(nn.Module):
    def __init__(self, words: int, widths: Sequence[int], dropouts: Dropouts) -> None:
        """`widths` are those of the embedding and of each layer. The first and last are equal."""
        super().__init__()
        self.dropouts = dropouts
        self.embedding = nn.Embedding(words, widths[0], PAD)
        nn.init.uniform_(self.embedding.weight, -0.1, 0.1)
        self.layers = nn.ModuleList(nn.LSTM(a, b, batch_first=True) for a, b in pairwise(widths))

    def forward(self, ids: Tensor, state: State | None = None) -> tuple[Tensor, State]:
        """From texts x tokens to texts x tokens x width."""
        drop = self.dropouts
        kept_words = self._mask(drop.word, self.embedding.num_embeddings, 1)
        outputs = self.embedding(ids) * kept_words[ids]
        after: State = []
        for depth, layer in enumerate(self.layers):
            outputs = self.locked_dropout(outputs, drop.hidden if depth else drop.input)
            inputs = (outputs, state[depth] if state else None)
            if self.training:
                weights = functional.dropout(layer.get_parameter("weight_hh_l0"), drop.weight)
                outputs, last = torch.func.functional_call(layer, {"weight_hh_l0": weights}, inputs)
            else:
                outputs, last = layer(*inputs)
            after.append((last[0].detach(), last[1].detach()))
        return outputs, after

    def locked_dropout(self, sequences: Tensor, share: float) -> Tensor:
        """One mask for all of a text's tokens."""
        return sequences * self._mask(share, len(sequences), 1, sequences.shape[2])

    def _mask(self, share: float, *shape: int) -> Tensor:
        return functional.dropout(self.embedding.weight.new_ones(shape), share, self.training)


class NextWord(nn.Module):
    """The language model. Its output weights are its embedding."""

    def __init__(self, words: int, widths: Sequence[int], dropout: float = 0.0) -> None:
        super().__init__()
        self.body = AWDLSTM(words, widths, Dropouts(0.02, 0.25, 0.2, 0.15, 0.1).times(dropout))
        self.bias = nn.Parameter(torch.zeros(words))

    def forward(self, ids: Tensor, state: State | None = None) -> tuple[Tensor, Tensor, State]:
        """Logits (texts x tokens x words), the penalty on activations, and the state to go on."""
        outputs, state = self.body(ids, state)
        dropped = self.body.locked_dropout(outputs, self.body.dropouts.output)
        changes = outputs.diff(dim=1).square().sum() / outputs.numel()
        logits = functional.linear(dropped, self.body.embedding.weight, self.bias)
        return logits, 2 * dropped.square().mean() + changes, state


class Classifier(nn.Module):
    def __init__(self, words: int, widths: Sequence[int], classes: int, dropout: float) -> None:
        super().__init__()
        self.body = AWDLSTM(words, widths, Dropouts(0.05, 0.4, 0.5, 0.3, 0.4).times(dropout))
        self.head = nn.Sequential(
            nn.BatchNorm1d(3 * widths[-1]),
            nn.Dropout(self.body.dropouts.output),
            nn.Linear(3 * widths[-1], 50, bias=False),
            nn.ReLU(),
            nn.BatchNorm1d(50),
            nn.Dropout(0.1),
            nn.Linear(50, classes, bias=False),
        )

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        return self.head(self.pool(ids, mask))

    def pool(self, ids: Tensor, mask: Tensor) -> Tensor:
        """Concat pooling: each text's last output, and the maximum and mean of all of them."""
        outputs, _ = self.body(ids)
        lengths, padding = mask.sum(1), mask[..., None] == 0
        last = outputs[torch.arange(len(ids)), lengths - 1]
        most = outputs.masked_fill(padding, -torch.inf).amax(1)
        mean = outputs.masked_fill(padding, 0).sum(1) / lengths[:, None]
        return torch.cat([last, most, mean], 1)

    @torch.no_grad()
    def update_batch_norm(self, pooled: Tensor) -> None:
        """Measure what the head normalises by. Its running averages lag badly on few rows."""
        for layer in self.head:
            if isinstance(layer, nn.BatchNorm1d):
                layer.running_var, layer.running_mean = torch.var_mean(pooled, 0)
            pooled = layer(pooled)
