"""The conditions of a step on a worker: its threads, its deadline and its checkpoint."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from tasks.provenance import digest
from wec.errors import DamagedArtifactError
from wec.learners.context import FitContext
from wec.store.bundle import Bundle
from wec.store.store import ARTIFACTS, Store


@dataclass
class _Checkpoint:
    store: Store
    address: str
    used: bool = False

    def read(self) -> Bundle | None:
        self.used = True
        with suppress(DamagedArtifactError):
            return self.store.read(self.address)
        return None

    def write(self, bundle: Bundle) -> None:
        self.store.write(self.address, bundle)


def resumably[Result](
    store: Store, identity: object, deadline: float | None, work: Callable[..., Result], *given: Any
) -> Result:
    """Call `work`. An attempt of the same `identity` goes on from the last one's checkpoint."""
    checkpoint = _Checkpoint(store, f"{ARTIFACTS}/checkpoint/{digest(identity)}")
    result = on_worker(deadline, checkpoint).run(work, *given)
    if checkpoint.used:
        store.remove(checkpoint.address)
    return result


def on_worker(deadline: float | None, checkpoint: _Checkpoint | None = None) -> FitContext:
    threads = None
    with suppress(ValueError):  # raised outside a worker
        # Imported by name, or a new release of Dask would count as a change to every step.
        threads = import_module("distributed").get_worker().state.nthreads
    return FitContext(threads, math.inf if deadline is None else deadline, checkpoint)
