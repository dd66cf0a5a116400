"""A Dask cluster of threads, which share matrices and imports. The hot loops release the GIL.

Its address works in this process alone, so nobody else can send it code.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from typing import Any
from weakref import finalize

import dask
import scipy.linalg  # noqa: F401 (its BLAS must be loaded before it can be limited)
from distributed import Client, Future, Scheduler, SpecCluster, Worker
from distributed.comm.inproc import global_manager
from prefect import Task
from threadpoolctl import threadpool_limits

from flows.runtime.prefect_internals import run_after
from wec.learners.context import cores

_CONFIG: dict[str, Any] = {
    # The scheduler and the worker each open an HTTP port, on loopback. It is to serve nothing.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # After a laptop's sleep the scheduler would drop the only worker, and the run would hang.
    "distributed.scheduler.worker-ttl": None,
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.admin.system-monitor.interval": "1h",
}
_calls: dict[str, Callable[..., Any]] = {}  # by Dask's key


def submit_locally(
    client: Client, task: Task[..., Any], parameters: Any, after: list[Any], **options: Any
) -> Future:
    """The task runs in the flow's own context. Pickling that costs more than a small fit."""
    context, key = copy_context(), options["key"]
    futures = [each for each in after if isinstance(each, Future)]
    states = [each for each in after if not isinstance(each, Future)]
    _calls[key] = lambda *finished: context.run(run_after, task, parameters, [*states, *finished])
    future = client.submit(_call, key.encode(), *futures, **options)  # Dask resolves a plain key
    finalize(future, _calls.pop, key, None)
    return future


def _call(key: bytes, *finished: Any) -> Any:
    return _calls.pop(key.decode())(*finished)


class _Worker(Worker):
    async def close(self, *arguments: Any, **options: Any) -> Any:
        """After Ctrl-C or a failure, nobody wants the running fits."""
        options["executor_wait"] = False
        return await super().close(*arguments, **options)


@contextmanager
def local_client(resources: dict[str, int]) -> Iterator[Client]:
    # Dask's only private name in use. Without this, it would look up the route to a public address,
    # only to name its in-process ones.
    global_manager._ip = global_manager._ip or "127.0.0.1"
    # LocalCluster cannot keep a worker's HTTP port off the network, so the parts are named.
    private = {"protocol": "inproc://", "dashboard_address": "127.0.0.1:0", "dashboard": False}
    size = {"nthreads": cores(), "memory_limit": None, "resources": resources}
    with (
        dask.config.set(_CONFIG),
        # With one thread for each step's arithmetic, results do not depend on the number of cores.
        threadpool_limits(1),
        SpecCluster(
            scheduler={"cls": Scheduler, "options": private},
            workers={"local": {"cls": _Worker, "options": private | size}},
        ) as cluster,
        Client(cluster.scheduler_address, set_as_default=False) as client,
    ):
        yield client
