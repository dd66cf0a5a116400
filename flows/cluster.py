"""The Dask cluster of a run: the user's, or one inside this process."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from prefect import Task
from prefect.client.schemas.objects import State
from prefect.context import SettingsContext, get_settings_context
from prefect.states import Crashed
from threadpoolctl import threadpool_limits

from wec.errors import InputError
from wec.model import cores
from wec.store import Store

if TYPE_CHECKING:
    from prefect_dask import DaskTaskRunner

Key = TypeVar("Key")

_LOCAL_CONFIG = {
    # The scheduler and the worker each open an HTTP port, on loopback. It is to serve nothing.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.gil.enabled": False,
}


class _WholeSettings(SettingsContext):
    """Sends Prefect's settings as they are. Rebuilding them is half of a task's overhead."""

    def serialize(self, include_secrets: bool = True) -> dict[str, Any]:
        return {"profile": self.profile, "settings": self.settings}


class Cluster(ExitStack):
    """Connects on first use, so that a run which is all cached does not even import Dask."""

    def __init__(self, address: str | None, store: Store) -> None:
        super().__init__()
        self._address = address
        self._store = store

    def submit(self, task: Task[..., Any], parameters: dict[str, Any], after: list[Any]) -> Any:
        current = get_settings_context()
        with _WholeSettings(profile=current.profile, settings=current.settings):
            return self._runner.submit(task, parameters, wait_for=after)

    def as_completed(self, futures: Mapping[Any, Key]) -> Iterator[tuple[Key, State[Any]]]:
        if not futures:
            return
        from distributed import as_completed

        keys = {future.wrapped_future: key for future, key in futures.items()}
        for done in as_completed(keys, loop=self._runner.client.loop):
            try:
                state = done.result()
            except Exception as error:  # Dask itself gave up, as when a task kills each worker
                state = Crashed(data=error)
            yield keys[done], state

    @cached_property
    def _runner(self) -> "DaskTaskRunner":
        from prefect_dask import DaskTaskRunner

        runner = self.enter_context(DaskTaskRunner(address=self._address or self._start_local()))
        try:
            runner.client.scheduler_info()
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot reach the Dask cluster {self._address}: {error}") from error
        return runner

    def _start_local(self) -> str:
        """Threads, which share matrices and imports. The hot loops all release the GIL.

        Its address works in this process alone, so nobody else can send it code.
        """
        import dask
        from distributed import Scheduler, SpecCluster, Worker

        self.enter_context(dask.config.set(_LOCAL_CONFIG))
        # With one thread for each step's arithmetic, results do not depend on the number of cores.
        self.enter_context(threadpool_limits(1))
        # LocalCluster cannot keep a worker's HTTP port off the network, so the parts are named.
        private = {"protocol": "inproc://", "dashboard_address": "127.0.0.1:0", "dashboard": False}
        size = {"nthreads": cores(), "memory_limit": None}
        cluster = SpecCluster(
            scheduler={"cls": Scheduler, "options": private},
            workers={"local": {"cls": Worker, "options": private | size}},
        )
        return self.enter_context(cluster).scheduler_address
