"""The threads, deadline and checkpoint of a step. None changes what a finished step learns."""

import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Protocol

lazy from joblib import cpu_count

from wec.errors import WecError
from wec.store.bundle import Bundle

_TRIAL_SECONDS = 1.0  # of each loop


class OutOfTimeError(WecError):
    """Work that met its deadline."""


class Checkpoint(Protocol):
    def read(self) -> Bundle | None: ...
    def write(self, bundle: Bundle) -> None: ...


@dataclass
class Trial:
    """A timing run, whose long loops stop early. Only its timing is of use."""

    spent: float = 0.0  # seconds in those loops
    projected: float = 0.0  # what they would have taken in full


@dataclass(frozen=True)
class FitContext:
    threads: int | None = None
    deadline: float = math.inf  # as `time.time` counts
    checkpoint: Checkpoint | None = None
    trial: Trial | None = None

    def run[Result](self, work: Callable[..., Result], *arguments: Any) -> Result:
        self.check_time()
        token = _current.set(self)
        try:
            return work(*arguments)
        finally:
            _current.reset(token)

    def check_time(self) -> None:
        if time.time() > self.deadline:
            raise OutOfTimeError("The time limit was reached.")


_current: ContextVar[FitContext] = ContextVar("fit context")


def current_context() -> FitContext:
    return _current.get(FitContext())


def timed_batches[Item](
    batches: Sequence[Item], size: Callable[[Item], float]
) -> Iterator[tuple[int, Item]]:
    """Like `enumerate`, for a long loop: it checks the deadline, and a trial only samples it."""
    context = current_context()
    trial, numbered = context.trial, list(enumerate(batches))
    if trial:
        random.Random(0).shuffle(numbered)
    start, done = time.perf_counter(), 0.0
    for place, batch in numbered:
        context.check_time()
        yield place, batch
        done += size(batch)
        if trial and time.perf_counter() - start > _TRIAL_SECONDS:
            break
    if trial and done:
        seconds = time.perf_counter() - start
        trial.spent += seconds
        trial.projected += seconds * sum(map(size, batches)) / done


def cores() -> int:
    """The cores that this process may use, a container's quota included."""
    return int(cpu_count())
