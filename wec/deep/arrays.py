"""Tensors and settings as the plain arrays of a model file."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from wec.store.bundle import Arrays, prefixed, under


def json_array(value: Any) -> np.ndarray:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def json_value(array: np.ndarray) -> Any:
    return json.loads(array.tobytes())


def weight_arrays(network: torch.nn.Module) -> Arrays:
    """Matrices are saved in 16 bits, which halves the file."""
    state = network.state_dict()
    halved = {
        name: value.half() if value.is_floating_point() and value.ndim > 1 else value
        for name, value in state.items()
    }
    return prefixed("weights", to_numpy(halved))


def weight_tensors(arrays: Arrays) -> dict[str, torch.Tensor]:
    state = to_torch(under("weights", arrays))
    return {name: t.float() if t.is_floating_point() else t for name, t in state.items()}


def to_numpy(tensors: Mapping[str, torch.Tensor]) -> Arrays:
    return {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}


def to_torch(arrays: Arrays) -> dict[str, torch.Tensor]:
    return {name: torch.tensor(array) for name, array in arrays.items()}
