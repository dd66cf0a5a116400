"""Where torch runs, and at what precision."""

import os
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache

import torch

from wec.errors import InputError, WecError
from wec.learners.context import current_context

# torch has one random state for the process, and its work already spreads over the cores.
_LOCK = threading.RLock()


def device() -> torch.device:
    asked = os.environ.get("WEC_DEVICE")
    has_cuda = asked != "cpu" and torch.cuda.is_available() and _supports_card()
    present = {"cuda": has_cuda, "mps": torch.mps.is_available(), "cpu": True}
    usable = [name for name, is_there in present.items() if is_there]
    if asked and asked not in usable:
        raise InputError(f"WEC_DEVICE is {asked!r}, but torch can use only {', '.join(usable)}.")
    return torch.device(asked or usable[0])


@cache
def _supports_card() -> bool:
    """torch calls a card available even if it was built without code for it, as for a V100."""
    built_for = re.findall(r"(sm|compute)_(\d+)(\d)", " ".join(torch.cuda.get_arch_list()))
    card = torch.cuda.get_device_capability()
    # Machine code (sm) serves its own generation, and PTX (compute) all later ones too.
    if not built_for or any(
        (int(major), int(minor)) <= card and (kind == "compute" or int(major) == card[0])
        for kind, major, minor in built_for
    ):
        return True
    print(
        f"This build of torch cannot run on the {torch.cuda.get_device_name()}, so wec does not "
        "use that GPU. To use it, install a build of torch that supports it.",
        file=sys.stderr,
    )
    return False


def choose_precision(asked: str, *, int8: bool = False) -> str:
    """`auto` takes fewer bits only where the hardware has instructions for them."""
    kind = device().type
    if kind == "cuda":
        has_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
        return "bfloat16" if has_bfloat16 and asked != "float32" else "float32"
    if asked != "auto":
        return asked
    if kind == "cpu":
        cpu = torch.cpu.get_capabilities()
        # Without AMX's matrix units, 8-bit integers are faster than bfloat16.
        if int8 and cpu.get("avx512_vnni") and not cpu.get("amx_bf16"):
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
def exclusive(seed: int | None = None) -> Iterator[None]:
    """Sole use of torch. With a seed, the caller's own random state is put back afterwards."""
    gpus = [torch.cuda.current_device()] if device().type == "cuda" else []
    with _LOCK, torch.random.fork_rng(gpus, enabled=seed is not None):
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
