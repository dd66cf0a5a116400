"""Where torch runs, and at what precision."""

import os
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import torch

from wec.errors import InputError, WecError
from wec.learners.context import current_context

# torch has one random state for the process, and its work already spreads over the cores.
_TURN = threading.RLock()


def device() -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    usable = [name for name, is_there in present.items() if is_there]
    name = os.environ.get("WEC_DEVICE") or usable[0]
    if name not in usable:
        raise InputError(f"WEC_DEVICE is {name!r}, but this machine has {', '.join(usable)}.")
    return torch.device(name)


def choose_precision(asked: str, *, int8: bool = False) -> str:
    """`auto` takes fewer bits only where the hardware has instructions for them."""
    if asked != "auto":
        return asked
    kind = device().type
    if kind == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
        return "bfloat16"
    if kind == "cpu":
        cpu = torch.cpu.get_capabilities()
        # Without AMX's matrix units, 8-bit integers are faster than bfloat16.
        has_int8 = cpu.get("avx512_vnni") and hasattr(torch, "_int_mm")
        if int8 and has_int8 and not cpu.get("amx_bf16"):
            return "int8"
        if cpu.get("avx512_bf16") or cpu.get("amx_bf16"):
            return "bfloat16"
    return "float32"


def autocast(precision: str) -> AbstractContextManager[object]:
    return torch.autocast(device().type, torch.bfloat16, enabled=precision == "bfloat16")


def length_step(precision: str) -> int:
    """Lengths are padded to a multiple of this. GPUs and bfloat16 pay for each new shape."""
    return 1 if device().type == "cpu" and precision != "bfloat16" else 8


@contextmanager
def turn(seed: int | None = None) -> Iterator[None]:
    """Sole use of torch. With a seed, the caller's own random state is put back afterwards."""
    gpus = [torch.cuda.current_device()] if device().type == "cuda" else []
    with _TURN, torch.random.fork_rng(gpus, enabled=seed is not None):
        if seed is not None:
            torch.manual_seed(seed)
        before = torch.get_num_threads()
        torch.set_num_threads(current_context().threads or before)
        try:
            yield
        except torch.OutOfMemoryError as error:
            raise WecError(
                "The GPU ran out of memory. Lower the option batch_size or tokens, "
                "or set WEC_DEVICE=cpu."
            ) from error
        finally:
            torch.set_num_threads(before)
