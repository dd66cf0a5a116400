"""What makes a step a cached, retryable Prefect task."""

import errno
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from prefect import Task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State, TaskRun
from prefect.states import Completed
lazy from distributed import get_worker

from tasks.provenance import digest
from tasks.results import Call, write_result
from tasks.wording import errors_for_reader
from wec.errors import DamagedArtifactError, WecError
from wec.learners.context import FitContext
from wec.store.bundle import Bundle
from wec.store.store import ARTIFACTS, Store

CACHED = "Cached"
RETRY_DELAYS = [1.0, 4.0, 12.0]  # seconds

# The graph shows each task's state. In the log, a line for each would bury what matters.
logging.getLogger("prefect.task_runs").addFilter(
    lambda line: line.levelno > logging.INFO or not str(line.msg).startswith("Finished in state")
)


@cache
def task_for(function: Callable[..., Any]) -> Task[..., Any]:
    """The store is the cache. Prefect's own would miss a deleted artifact, and it pickles."""
    return Task(
        run_step,
        name=function.__name__,
        description=(function.__doc__ or "").partition("\n")[0],
        task_run_name="{title}",
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=len(RETRY_DELAYS),
        retry_delay_seconds=RETRY_DELAYS,
        retry_condition_fn=_may_pass,
    )


def run_step(
    store: Store, address: str, title: str, call: Call, gpu: bool, deadline: float
) -> State[Any]:
    """Read the inputs from the store, call the step's function, and store its result."""
    if store.has(address):
        return Completed(name=CACHED, message=address)
    checkpoint = _Checkpoint(store, f"{ARTIFACTS}/checkpoint/{digest(address)}")
    context = FitContext(_worker_threads() if gpu else None, deadline, checkpoint)
    with errors_for_reader():
        result = context.run(lambda: call.function(**call.arguments(store, remember=True)))
    write_result(store, address, result)
    if checkpoint.used:
        store.remove(checkpoint.address)
    return Completed(message=address)


@dataclass
class _Checkpoint:
    """Lets a long fit go on from where an earlier attempt stopped."""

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


def _worker_threads() -> int | None:
    with suppress(ValueError):  # raised outside a worker
        return get_worker().state.nthreads
    return None


def _may_pass(task: Task[..., Any], run: TaskRun, state: State[Any]) -> bool:
    error = state.result(raise_on_failure=False)
    is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    return not (is_full or isinstance(error, WecError | PermissionError | MemoryError))
