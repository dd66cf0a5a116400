"""The Dask cluster of a run: the user's, or one inside this process."""

import time
from contextlib import ExitStack
from functools import cached_property
from queue import Empty, SimpleQueue
from typing import Any
from uuid import uuid4

from prefect import Task
from prefect.client.schemas.objects import State
from prefect.context import SettingsContext, get_settings_context
from prefect.states import Crashed
lazy from distributed import Client, Future

from wec.errors import WecError
from wec.store.store import Store
lazy from flows.runtime.local_cluster import local_client
lazy from flows.runtime.remote_cluster import remote_client

GPU = "GPU"
_LOOK_SECONDS = 5
_ABSENCE_SECONDS = 300  # long enough for a worker to be replaced


class _WholeSettings(SettingsContext):
    """Sends Prefect's settings as they are. Rebuilding them is half of a task's overhead."""

    def serialize(self, include_secrets: bool = True) -> dict[str, Any]:
        return {"profile": self.profile, "settings": self.settings}


class Cluster(ExitStack):
    def __init__(self, address: str | None, store: Store, lease: str) -> None:
        """`lease` is an address in the store, which each worker must be able to see."""
        super().__init__()
        self._address = address
        self._store = store
        self._lease = lease
        self._finished: SimpleQueue[Future] = SimpleQueue()
        self._on_gpu: set[Future] = set()

    def __enter__(self) -> Cluster:
        # The user's cluster is checked at once. A run that is all cached starts no local one.
        if self._address:
            self._client  # noqa: B018
        return self

    def submit(
        self, task: Task[..., Any], parameters: dict[str, Any], after: list[Any], gpu: bool
    ) -> Future:
        gpu = gpu and self._has_worker(gpu=True)
        current = get_settings_context()
        with _WholeSettings(profile=current.profile, settings=current.settings):
            future = self._client.submit(
                task,
                key=f"{task.name}-{uuid4().hex}",  # or Dask would hash the whole Prefect context
                resources={GPU: 1} if gpu else None,
                parameters=parameters,
                wait_for=after,
                return_type="state",
            )
        if gpu:
            self._on_gpu.add(future)
        future.add_done_callback(self._finished.put)
        return future

    def next_finished(self) -> tuple[Future, State[Any]]:
        future = self._next_future()
        self._on_gpu.discard(future)
        try:
            return future, future.result()
        except Exception as error:  # Dask itself gave up, as when a task kills each worker
            return future, Crashed(data=error)

    def _next_future(self) -> Future:
        last_seen = time.monotonic()
        while time.monotonic() - last_seen < _ABSENCE_SECONDS:
            try:
                return self._finished.get(timeout=_LOOK_SECONDS)
            except Empty:
                if self._has_worker(gpu=bool(self._on_gpu)):
                    last_seen = time.monotonic()
        kind = "GPU workers" if self._on_gpu else "workers"
        raise WecError(f"The {kind} of {self._address} are gone. Finished steps stay cached.")

    def _has_worker(self, gpu: bool) -> bool:
        if not self._address:
            return True
        workers = self._client.scheduler_info(n_workers=-1).get("workers", {}).values()
        return any(not gpu or worker["resources"].get(GPU, 0) >= 1 for worker in workers)

    @cached_property
    def _client(self) -> Client:
        if self._address:
            return self.enter_context(remote_client(self._address, self._store, self._lease))

        return self.enter_context(local_client({GPU: 1}))
