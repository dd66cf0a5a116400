"""Runs steps in a flow: cached ones at once in this process, the others on Dask."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from typing import Any

from prefect.client.schemas.objects import State

from flows.reporting.progress import Progress
from flows.runtime.cluster import Cluster
from tasks.step import CACHED, Step
from wec.errors import DamagedArtifactError, StepError, WecError
from wec.store.leases import lease
from wec.store.store import Store


@dataclass(frozen=True, eq=False)
class Job:
    """A started step. As an input of another step, it stands for its artifact's address."""

    title: str
    address: str
    identity: object  # what goes into the addresses of later steps; with None, they do not wait
    outcome: Any  # a Prefect state, or a future of one

    def only(self, *identity: object) -> Job:
        """The same artifact, for a step that depends on just this much of it."""
        return replace(self, identity=identity)


class Runner(ExitStack):
    def __init__(self, store: Store, cluster: str | None) -> None:
        super().__init__()
        self.store = store
        self.ran: set[str] = set()
        self.cached: set[str] = set()
        self._running: dict[Any, Job] = {}  # by future
        self._making: dict[str, Job] = {}  # the same jobs, by address
        self._finished: dict[Any, State[Any]] = {}  # by future
        with ExitStack() as stack:
            note = stack.enter_context(lease(store))
            self._cluster = stack.enter_context(Cluster(cluster, store, note))
            self._progress = stack.enter_context(Progress())
            self.push(stack.pop_all())

    def start(
        self,
        step: Step,
        title: str,
        *,
        code: str = "",
        here: bool = False,
        gpu: bool = False,
        **inputs: Any,
    ) -> Job:
        """`code` names code that the step finds by name. `here` keeps it off the cluster.

        `gpu` gives it a GPU to itself if any worker declares one. Locally, such steps take turns.
        """
        address = address_of(step, code, **inputs)
        if running := self._making.get(address):
            if not here:
                return running
            self.wait(running)
        parameters = {
            "store": self.store,
            "address": address,
            "title": title,
            "inputs": _replacing_jobs(inputs, lambda job: job.address),
        }
        before = _jobs(inputs)
        if here and before:
            self.wait(*before)
        upstream = self.outcomes(*before)
        if here or self.store.has(address):
            finished = [outcome for outcome in upstream if isinstance(outcome, State)]
            state = step.task(**parameters, wait_for=finished, return_state=True)
            job = Job(title, address, address, state)
            self._settle(job, state)
        else:
            future = self._cluster.submit(step.task, parameters, upstream, gpu)
            job = Job(title, address, address, future)
            self._running[future] = self._making[address] = job
        return job

    def wait(self, *jobs: Job) -> None:
        """Wait for `jobs`, or for all. The first failure of any job is raised as it happens."""
        outcomes = self.outcomes(*jobs) if jobs else list(self._running)
        for future in [outcome for outcome in outcomes if not isinstance(outcome, State)]:
            while future in self._running:
                self._settle_next()

    def outcomes(self, *jobs: Job) -> list[Any]:
        """What a Prefect task takes as `wait_for`, and the graph shows as its dependencies."""
        return [
            job.outcome
            if isinstance(job.outcome, State)
            else self._finished.get(job.outcome, job.outcome)
            for job in jobs
        ]

    def repairing[Result](self, plan: Callable[[], Result]) -> Result:
        """Go through `plan` again for as long as each pass finds new damage in the store."""
        repaired: set[str] = set()
        while True:
            try:
                return plan()
            except DamagedArtifactError as error:
                if str(error) in repaired:
                    raise
                repaired.add(str(error))
                while self._running:
                    with suppress(DamagedArtifactError):
                        self.wait()

    def _settle_next(self) -> None:
        future, state = self._cluster.next_finished()
        self._finished[future] = state
        job = self._running.pop(future)
        del self._making[job.address]
        self._settle(job, state)

    def _settle(self, job: Job, state: State[Any]) -> None:
        if state.is_pending():  # a step before it failed, and that one has been reported
            return
        if not state.is_completed():
            error = state.result(raise_on_failure=False)
            if isinstance(error, WecError | KeyboardInterrupt):
                raise error
            raise StepError(f"The step '{job.title}' failed: {error!r}") from None
        (self.cached if state.name == CACHED else self.ran).add(job.address)
        self.cached -= self.ran
        done = len(self.ran) + len(self.cached)
        self._progress.update(done, done + len(self._running), job.title)


def address_of(step: Step, code: str = "", **inputs: Any) -> str:
    return step.address([code, _replacing_jobs(inputs, lambda job: job.identity)])


def _replacing_jobs(value: Any, by: Callable[[Job], object]) -> Any:
    if isinstance(value, dict):
        return {name: _replacing_jobs(inner, by) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_replacing_jobs(inner, by) for inner in value]
    return by(value) if isinstance(value, Job) else value


def _jobs(inputs: dict[str, Any]) -> list[Job]:
    found: list[Job] = []
    _replacing_jobs(inputs, found.append)
    return [job for job in found if job.identity is not None]
