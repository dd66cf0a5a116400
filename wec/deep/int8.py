"""Linear layers in 8-bit integers, for processors that multiply them faster than floats.

torch's own dynamic quantisation is deprecated, and it shares one scale among a batch, so that a
text's result depends on its neighbours. Here each token has a scale of its own.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from wec.kernel import kernel


class Int8Linear(nn.Module):
    def __init__(self, linear: nn.Linear, typical: Tensor) -> None:
        """`typical` is the size of each input.

        A few inputs of a transformer are huge, and would leave the others no bits. So part of
        their size moves into the weights (SmoothQuant; Xiao et al., 2023).
        """
        super().__init__()
        typical = typical.clamp(min=typical.median().item() + 1e-12)
        growth = 2 ** (torch.log2(typical / typical.min()) * 0.6).round().numpy()
        weight, self._scales = _quantise(linear.weight.detach().contiguous().numpy(), growth)
        self.weight, self._damping = torch.from_numpy(weight).T, 1 / growth
        bias = torch.zeros(len(weight)) if linear.bias is None else linear.bias
        self._bias = bias.detach().numpy()

    def forward(self, inputs: Tensor) -> Tensor:
        rows, scales = _quantise(inputs.flatten(0, -2).contiguous().numpy(), self._damping)
        # The one private name of torch that wec uses. No public one multiplies into 32 bits.
        products = torch._int_mm(torch.from_numpy(rows), self.weight).numpy()
        outputs = _to_floats(products, scales, self._scales, self._bias)
        return torch.from_numpy(outputs).view(*inputs.shape[:-1], -1)


def use_int8(network: nn.Module, run_example: Callable[[], object]) -> None:
    """Replace each linear layer that `run_example` calls."""
    typical: dict[nn.Module, Tensor] = {}

    def note(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        typical[layer] = inputs[0].flatten(0, -2).square().mean(0).sqrt()

    for layer in network.modules():
        if type(layer) is nn.Linear:
            layer.register_forward_pre_hook(note)
    with torch.no_grad():
        run_example()
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Linear) and child in typical:
                setattr(parent, name, Int8Linear(child, typical.pop(child)))


@kernel
def _quantise(rows: np.ndarray, factors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`rows * factors` as integers, and each row's scale. In torch this takes six passes."""
    integers, scales = np.empty(rows.shape, np.int8), np.empty(len(rows), np.float32)
    scaled = np.empty(rows.shape[1], np.float32)
    bits = scaled.view(np.int32)  # floats order like their bits, whose maximum vectorises
    largest = np.empty(1, np.int32)
    for row in range(len(rows)):
        for column in range(len(scaled)):
            scaled[column] = rows[row, column] * factors[column]
        most = np.int32(0)
        for column in range(len(bits)):
            most = max(most, np.int32(bits[column] & 0x7FFFFFFF))
        largest[0] = most
        scales[row] = max(largest.view(np.float32)[0], np.float32(1e-12)) / np.float32(127)
        inverse = np.float32(1) / scales[row]
        for column in range(len(scaled)):
            integers[row, column] = np.int32(np.rint(scaled[column] * inverse))
    return integers, scales


@kernel
def _to_floats(
    products: np.ndarray, row_scales: np.ndarray, scales: np.ndarray, bias: np.ndarray
) -> np.ndarray:
    floats = np.empty(products.shape, np.float32)
    for row in range(len(products)):
        for column in range(len(scales)):
            scale = row_scales[row] * scales[column]
            floats[row, column] = np.float32(products[row, column]) * scale + bias[column]
    return floats
