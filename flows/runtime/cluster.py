"""The Dask cluster of a run: the user's, or one inside this process."""

import time
from contextlib import ExitStack
from functools import cached_property
from queue import Empty, SimpleQueue
from typing import Any
from uuid import uuid4

from prefect import Task
from prefect.client.schemas.objects import State
from prefect.states import Crashed
lazy from distributed import Client, Future

from wec.errors import WecError
from wec.store.store import Store
lazy from flows.runtime.local_cluster import local_client, submit_locally
lazy from flows.runtime.remote_cluster import remote_client, submit_remotely

GPU = "GPU"
_LOOK_SECONDS = 5
_ABSENCE_SECONDS = 300  # long enough for a worker to be replaced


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
        submit = submit_remotely if self._address else submit_locally
        key = f"{task.name}-{uuid4().hex}"  # or Dask would hash the whole Prefect context
        resources = {GPU: 1} if gpu else None
        future = submit(self._client, task, parameters, after, key=key, resources=resources)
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
