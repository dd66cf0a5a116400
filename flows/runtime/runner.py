"""A flow's runner: each step is a task. Cached ones end at once, and the others go to Dask."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from typing import Any

import psutil
from prefect.client.schemas.objects import State
from prefect.context import FlowRunContext

from flows.reporting.progress import Progress
from flows.runtime.cluster import Cluster
from flows.runtime.prefect_internals import run_after
from tasks.keys import Stored, address_of, stored_at
from tasks.provenance import digest
from tasks.results import Call, read_result, recent_results, write_result
from tasks.step import CACHED, task_for
from wec.errors import DamagedArtifactError, StepError, WecError
from wec.learners.context import OutOfTimeError, cores
from wec.store.bundle import Bundle
from wec.store.leases import lease
from wec.store.store import ARTIFACTS, Store
from wec.training.runner import Given, Shards, Step, View

_START_SECONDS = 60


class FlowRunner(ExitStack):
    def __init__(self, store: Store, cluster: str | None) -> None:
        super().__init__()
        self.store = store
        self.is_local = cluster is None
        self.workers = cores() if self.is_local else 1
        self.started = _start_of_run()
        self._ran: set[str] = set()
        self._cached: set[str] = set()
        self._outcomes: dict[str, Any] = {}  # by address: a Prefect state, or a future of one
        self._running: dict[Any, tuple[str, str]] = {}  # by future: the address and the title
        self._given: set[str] = set()
        self._in_memory: dict[str, Any] = {}
        with ExitStack() as stack:
            stack.callback(recent_results.cache_clear)
            note = stack.enter_context(lease(store))
            self._cluster = stack.enter_context(Cluster(cluster, store, note))
            self._progress = stack.enter_context(Progress())
            self.push(stack.pop_all())

    def run(self, *steps: Step[Any], deadline: float = math.inf) -> None:
        """This also waits for whatever `start` has started."""
        try:
            self.start(*steps, deadline=deadline)
            while self._running:
                self._settle_next()
        except OutOfTimeError:
            self._wait_for_the_rest()
            raise

    def start(self, *steps: Step[Any], deadline: float = math.inf) -> None:
        """In the order in which they were made, which keeps the fits on one matrix together."""
        missing: dict[str, Step[Any]] = {}
        pending = list(_tasks_of(steps))
        while pending:
            step = pending.pop()
            address = address_of(step)
            earlier = missing.get(address)
            if address not in self._outcomes and (not earlier or step.number < earlier.number):
                missing[address] = step
                pending += _tasks_of(step.needs)
        for step in sorted(missing.values(), key=lambda step: step.number):
            self._start(step, deadline)

    def result[Result](self, step: Step[Result]) -> Result:
        if (address := address_of(step)) in self._in_memory:
            return self._in_memory[address]
        self.run(step)
        result = read_result(self.store, address)
        return self._in_memory.setdefault(address, result) if step.in_process else result

    def has(self, step: Step[Any]) -> bool:
        return all(self.store.has(address_of(task)) for task in _tasks_of([step]))

    def shards(self, encoder: Step[Any]) -> Shards:
        with suppress(DamagedArtifactError):  # a lost index only costs time
            index = self.store.read(_index_address(encoder)).arrays
            return {stored_at(at): keys for at, keys in sorted(index.items()) if self.store.has(at)}
        return {}

    def keep_shards(self, encoder: Step[Any], shards: Shards) -> None:
        index = {address_of(shard): keys for shard, keys in shards.items()}
        self.store.write(_index_address(encoder), Bundle(arrays=index))

    def put(self, given: Given[Any]) -> Step[Any]:
        """Store a value for the workers. The handle that this returns does not hold it."""
        if (address := address_of(given)) not in self._given and not self.store.has(address):
            write_result(self.store, address, given.value)
        self._given.add(address)
        return stored_at(address)

    def outcomes(self, steps: Iterable[Step[Any]]) -> list[Any]:
        """What a Prefect task takes as `wait_for`, and the graph shows as its dependencies."""
        addresses = dict.fromkeys(map(address_of, _tasks_of(steps)))
        return [self._outcomes[address] for address in addresses if address in self._outcomes]

    def complete(self, plan: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """A flow's result. `plan` runs again for as long as it finds new damage in the store."""
        repaired: set[str] = set()
        while True:
            try:
                return plan() | {"tasks_run": len(self._ran), "tasks_cached": len(self._cached)}
            except DamagedArtifactError as error:
                if str(error) in repaired:
                    raise
                repaired.add(str(error))
                self._wait_for_the_rest()
                self._outcomes.clear()
                self._given.clear()

    def _start(self, step: Step[Any], deadline: float) -> None:
        address, task = address_of(step), task_for(step.function)
        is_cached = self.store.has(address)
        if step.in_process:
            while not all(isinstance(outcome, State) for outcome in self.outcomes(step.needs)):
                self._settle_next()
        elif not is_cached:
            for need in step.needs:
                if isinstance(need, Given):
                    self.put(need)
        parameters = {"store": self.store, "address": address, "title": step.title}
        parameters |= {"call": Call(step), "gpu": step.gpu, "deadline": deadline}
        upstream = self.outcomes(step.needs)
        if step.in_process or is_cached:
            finished = [outcome for outcome in upstream if isinstance(outcome, State)]
            self._settle(address, step.title, run_after(task, parameters, finished))
        else:
            future = self._cluster.submit(task, parameters, upstream, step.gpu)
            self._outcomes[address], self._running[future] = future, (address, step.title)

    def _wait_for_the_rest(self) -> None:
        """So that no failure is left over for a later wait."""
        while self._running:
            with suppress(DamagedArtifactError, OutOfTimeError):
                self._settle_next()

    def _settle_next(self) -> None:
        future, state = self._cluster.next_finished()
        self._settle(*self._running.pop(future), state)

    def _settle(self, address: str, title: str, state: State[Any]) -> None:
        if not state.is_completed():
            self._outcomes.pop(address, None)
            if state.is_pending():  # a step before it failed, and that one is reported
                return
            error = state.result(raise_on_failure=False)
            if isinstance(error, WecError | KeyboardInterrupt):
                raise error
            raise StepError(f"The step '{title}' failed: {error!r}") from None
        self._outcomes[address] = state
        (self._cached if state.name == CACHED else self._ran).add(address)
        self._cached -= self._ran
        done = len(self._ran) + len(self._cached)
        self._progress.update(done, done + len(self._running), title)


def _tasks_of(steps: Iterable[Step[Any]]) -> Iterator[Step[Any]]:
    """These steps or, for those that are no tasks, the tasks behind them."""
    for step in steps:
        if isinstance(step, View):
            yield from _tasks_of(step.needs)
        elif isinstance(step, Given):
            yield from [step.source] if step.source else []
        elif not isinstance(step, Stored):
            yield step


def _index_address(encoder: Step[Any]) -> str:
    return f"{ARTIFACTS}/embed_index/{digest(address_of(encoder))}"


def _start_of_run() -> float:
    """A process that began just before the flow run was started for it, and counts too."""
    context = FlowRunContext.get()
    began = context.start_time.timestamp() if context else time.time()
    born = psutil.Process().create_time()
    return born if 0 < began - born < _START_SECONDS else began
