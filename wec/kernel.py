"""How hot loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numba


def kernel(function: Callable[..., Any]) -> Any:
    """Without the GIL, so that threads scale. Cached, so that each machine compiles once."""
    jit = partial(numba.njit, nogil=True, fastmath={"reassoc", "contract", "nsz"})
    with suppress(RuntimeError):  # Numba found no folder that it may write to
        return jit(cache=True)(function)
    return jit()(function)
