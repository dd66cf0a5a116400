"""Sequences of token ids in batches that waste little on padding."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from wec.deep import hardware
from wec.learners.context import timed_batches

_BUCKET = 50  # batches that are sorted by length together
_TOKENS_AT_ONCE = {"cpu": 1024, "mps": 8192, "cuda": 32768}


def head_and_tail(ids: list[int], room: int) -> list[int]:
    return ids if len(ids) <= room else ids[: room - room // 2] + ids[len(ids) - room // 2 :]


def padded(pieces: Sequence[np.ndarray], pad: int, step: int) -> tuple[Tensor, Tensor]:
    """The ids and their mask, pieces x tokens, on the device."""
    lengths = np.array([len(piece) for piece in pieces])
    mask = np.arange(-(-lengths.max() // step) * step) < lengths[:, None]
    ids = np.full(mask.shape, pad, np.int64)
    ids[mask] = np.concatenate(pieces)
    device = hardware.device()
    return torch.from_numpy(ids).to(device), torch.from_numpy(mask).long().to(device)


def shuffled_batches(
    lengths: np.ndarray, size: int, random: np.random.Generator
) -> list[np.ndarray]:
    """Rows for one epoch. The batches are equal within one row, so that none is tiny."""
    rows = random.permutation(len(lengths))
    rows = rows[np.lexsort((lengths[rows], np.arange(len(rows)) // (size * _BUCKET)))]
    parts = np.array_split(rows, -(-len(rows) // size))
    return [parts[place] for place in random.permutation(len(parts))]


def infer(
    forward: Callable[[Tensor, Tensor], Tensor],
    pieces: Sequence[np.ndarray],
    pad: int,
    precision: str,
) -> np.ndarray:
    """One row of `forward(ids, mask)` for each piece.

    Only pieces of one padded length share a batch, so no piece's padding depends on the others.
    """
    step, budget = hardware.length_step(precision), _TOKENS_AT_ONCE[hardware.device().type]
    widths = np.array([-(-len(piece) // step) * step for piece in pieces])
    batches: list[np.ndarray] = []
    for width in np.unique(widths):
        rows = np.flatnonzero(widths == width)
        batches += np.array_split(rows, -(-len(rows) // max(1, budget // width)))
    results = None
    with hardware.exclusive(), torch.inference_mode(), hardware.autocast(precision):
        for _, rows in timed_batches(batches, lambda rows: widths[rows].sum()):
            output = forward(*padded([pieces[row] for row in rows.tolist()], pad, step))
            if results is None:
                results = np.zeros((len(pieces), output.shape[1]), np.float32)
            results[rows] = output.float().cpu().numpy()
    assert results is not None
    return results
