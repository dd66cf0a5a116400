"""Runs steps in a flow: cached ones at once in this process, the others on Dask."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from prefect.client.schemas.objects import State

from flows.cluster import Cluster
from tasks.step import CACHED, Step
from wec.errors import DamagedArtifactError, StepError, WecError
from wec.store import Store

Result = TypeVar("Result")

# Told the number of finished steps, the number started so far, and the last one's title.
on_progress: ContextVar[Callable[[int, int, str], None] | None] = ContextVar(
    "on_progress", default=None
)


@dataclass(frozen=True, eq=False)
class Job:
    """A started step. As an input of another step, it stands for its artifact's address."""

    title: str
    address: str
    identity: object  # what goes into the addresses of later steps
    outcome: Any  # a Prefect state, or a future of one

    def only(self, *identity: object) -> "Job":
        """The same artifact, for a step that depends on just this much of it."""
        return replace(self, identity=identity)


class Runner(ExitStack):
    def __init__(self, store: Store, cluster: str | None) -> None:
        super().__init__()
        self.store = store
        self.ran: set[str] = set()
        self.cached: set[str] = set()
        self._cluster = self.enter_context(Cluster(cluster, store))
        self._running: list[Job] = []

    def start(
        self, step: Step, title: str, *, code: str = "", here: bool = False, **inputs: Any
    ) -> Job:
        """`code` names code that the step finds by name. `here` keeps it off the cluster."""
        address = step.address([code, _replacing_jobs(inputs, lambda job: job.identity)])
        parameters = {
            "store": self.store,
            "address": address,
            "title": title,
            "inputs": _replacing_jobs(inputs, lambda job: job.address),
        }
        upstream = [job.outcome for job in _jobs(inputs)]
        if here or self.store.has(address):
            finished = [outcome for outcome in upstream if isinstance(outcome, State)]
            state = step.task(**parameters, wait_for=finished, return_state=True)
            job = Job(title, address, address, state)
            self._settle(job, state)
        else:
            job = Job(
                title, address, address, self._cluster.submit(step.task, parameters, upstream)
            )
            self._running.append(job)
        return job

    def wait(self) -> None:
        """Wait for all jobs, and raise the first failure as soon as it happens."""
        for job, state in self._cluster.as_completed({j.outcome: j for j in self._running}):
            self._running.remove(job)
            self._settle(job, state)

    def repairing(self, plan: Callable[[], Result]) -> Result:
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

    def _settle(self, job: Job, state: State[Any]) -> None:
        if state.is_pending():  # a step before it failed, and that one is about to be reported
            return
        if not state.is_completed():
            error = state.result(raise_on_failure=False)
            if isinstance(error, WecError | KeyboardInterrupt):
                raise error
            raise StepError(f"The step '{job.title}' failed: {error!r}") from None
        (self.cached if state.name == CACHED else self.ran).add(job.address)
        self.cached -= self.ran
        if report := on_progress.get():
            done = len(self.ran) + len(self.cached)
            report(done, done + len(self._running), job.title)


def _replacing_jobs(value: Any, by: Callable[[Job], object]) -> Any:
    if isinstance(value, dict):
        return {name: _replacing_jobs(inner, by) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_replacing_jobs(inner, by) for inner in value]
    return by(value) if isinstance(value, Job) else value


def _jobs(inputs: dict[str, Any]) -> list[Job]:
    found: list[Job] = []
    _replacing_jobs(inputs, found.append)
    return found
