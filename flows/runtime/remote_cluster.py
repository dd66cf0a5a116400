"""The user's Dask cluster. Its workers are checked before they get any work."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib import import_module
from typing import Any

from distributed import Client, Future, WorkerPlugin
from prefect import Task
from prefect.context import SettingsContext, get_settings_context
from prefect.settings import get_current_settings
from prefect_dask.client import PrefectDaskClient
from threadpoolctl import threadpool_limits

from flows.runtime.api import check_api
from flows.runtime.prefect_internals import send_pending_records, wait_for_pending_states
from tasks.provenance import library_versions
from wec.errors import InputError, WecError
from wec.store.proxies import bypass_proxy_for_loopback
from wec.store.retries import FEW_ATTEMPTS
from wec.store.store import Store

_CONNECT_SECONDS = 10
_FIRST_WORKER_SECONDS = 60
_SEND_SECONDS = 10

_last_api: str | None = None  # on a worker


class _OneThread(WorkerPlugin):
    """With one thread for each step's arithmetic, results do not depend on the machine."""

    name = "wec-one-thread"
    idempotent = True

    def setup(self, worker: object) -> None:
        import_module("scipy.linalg")  # its BLAS must be loaded before it can be limited
        threadpool_limits(1, "blas")


class _WholeSettings(SettingsContext):
    """Sends Prefect's settings as they are. Rebuilding them is half of a task's overhead."""

    def serialize(self, include_secrets: bool = True) -> dict[str, Any]:
        return {"profile": self.profile, "settings": self.settings}


def submit_remotely(
    client: Client, task: Task[..., Any], parameters: Any, after: list[Any], **options: Any
) -> Future:
    current = get_settings_context()
    with _WholeSettings(profile=current.profile, settings=current.settings):
        return client.submit(
            task, parameters=parameters, wait_for=after, return_type="state", **options
        )


@contextmanager
def remote_client(address: str, store: Store, lease: str) -> Iterator[Client]:
    """A tls:// address takes its certificates from Dask's own configuration."""
    try:
        client = PrefectDaskClient(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"Cannot reach the Dask cluster {address}: {error}") from error
    current = get_settings_context()
    context = {"profile": current.profile, "settings": current.settings}
    with client:
        try:
            client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
        except TimeoutError as error:
            raise WecError(f"The Dask cluster {address} has no workers.") from error
        _check_versions(client)
        answers = client.run(_in_thread, _check_reach, context, store, lease, on_error="return")
        for worker, fault in answers.items():
            if fault:
                raise WecError(f"The worker {worker} is not ready. {fault}")
        client.register_plugin(_OneThread())
        yield client
        with suppress(OSError):  # a private server is about to stop
            options: dict[str, Any] = {"timeout": _SEND_SECONDS, "on_error": "ignore"}
            client.run(_in_thread, wait_for_pending_states, context, **options)


def _check_versions(client: Client) -> None:
    """Addresses name this process's code, so other code must not write to them."""
    here = library_versions()
    answers = client.run(library_versions, on_error="return")
    found = {f"The worker {worker}": there for worker, there in answers.items()}
    try:
        found["The scheduler"] = client.run_on_scheduler(library_versions)
    except ImportError as error:
        found["The scheduler"] = error
    for who, there in found.items():
        if isinstance(there, Exception):
            raise WecError(f"{who} has no wec, or another version than {here['wec']}: {there!r}")
        for name in [name for name in here if there.get(name, here[name]) != here[name]]:
            raise WecError(
                f"{who} has {name} {there[name]}, and this machine has {here[name]}. "
                "Install the same version on both, and restart it."
            )


async def _in_thread(
    function: Callable[..., None], context: dict[str, Any], *arguments: Any, timeout: int = 120
) -> None:
    """Keeps the worker's event loop free, and uses the Prefect settings of the flow."""
    with SettingsContext(**context):
        await asyncio.wait_for(asyncio.to_thread(function, *arguments), timeout)


def _check_reach(store: Store, lease: str) -> None:
    global _last_api
    if not replace(store, attempts=FEW_ATTEMPTS).has(lease):
        raise WecError(f"It does not see the store {store.root}. Use a shared one, such as s3://.")
    bypass_proxy_for_loopback(get_current_settings().api.url or "")
    check_api()
    # A process sends all its task states to the first API that it was given, until told to stop.
    if _last_api != (api := get_current_settings().api.url):
        _last_api = api
        send_pending_records(timeout=0)
