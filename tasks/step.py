"""What makes a function a cached, retryable Prefect task."""

import errno
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from prefect import Task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State, TaskRun
from prefect.states import Completed

from tasks.provenance import code_digest, digest
from wec.errors import WecError
from wec.store.bundle import Bundle
from wec.store.store import ARTIFACTS, Store

CACHED = "Cached"
RETRY_DELAYS = [1.0, 4.0, 12.0]  # seconds

Make = Callable[..., Bundle]


@dataclass(frozen=True)
class Step:
    """The store is the cache. Prefect's own would miss a deleted artifact, and it pickles."""

    make: Make
    task: Task[..., Any]
    place: str

    def address(self, inputs: object) -> str:
        key = digest([self.make.__name__, code_digest(self.make.__module__), inputs])
        return self.place.format(step=self.make.__name__, key=key)


def step(place: str = ARTIFACTS + "/{step}/{key}") -> Callable[[Make], Step]:
    """Decorate `make(store, **inputs) -> Bundle`. Inputs are addresses and plain settings."""

    def decorate(make: Make) -> Step:
        def run(store: Store, address: str, title: str, inputs: dict[str, Any]) -> State[Any]:
            if store.has(address):
                return Completed(name=CACHED, message=address)
            store.write(address, make(store, **inputs))
            return Completed(message=address)

        task = Task(
            run,
            name=make.__name__,
            description=make.__doc__,
            task_run_name="{title}",
            cache_policy=NO_CACHE,
            persist_result=False,
            retries=len(RETRY_DELAYS),
            retry_delay_seconds=RETRY_DELAYS,
            retry_condition_fn=_may_pass,
        )
        return Step(make, task, place)

    return decorate


def _may_pass(task: Task[..., Any], run: TaskRun, state: State[Any]) -> bool:
    error = state.result(raise_on_failure=False)
    is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    return not (is_full or isinstance(error, WecError | PermissionError | MemoryError))
