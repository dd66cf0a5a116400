"""The Prefect API of a run: the user's, or a private server that lasts as long as it is used."""

import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from contextvars import copy_context
from pathlib import Path
from typing import Any
from uuid import UUID

import certifi
import httpx
from prefect.settings import get_current_settings, temporary_settings
lazy from prefect import Flow, get_client
lazy from prefect.client.schemas.filters import TaskRunFilter
lazy from prefect.client.schemas.objects import FlowRun
lazy from prefect.flow_engine import run_flow
lazy from prefect.states import Crashed

from flows.runtime.local_server import STOP_SECONDS, drop_head_start, local_server
from flows.runtime.prefect_internals import send_pending_records
from wec.errors import StepError, WecError
from wec.store.credentials import redacted
from wec.store.proxies import bypass_proxy_for_loopback

_UNFINISHED = ["PENDING", "RUNNING", "SCHEDULED"]
_RECORDING_SECONDS = 1.3  # the server writes task states once a second


@contextmanager
def prefect_api(
    home: Path,
    *,
    local_workers: bool,
    meanwhile: Callable[[], object] = lambda: None,
    port: int | None = None,
) -> Iterator[bool]:
    """Yields whether the server is private. `home` holds that server's database.

    `meanwhile` is called as it starts. With `port`, it also has the UI and runs schedules.
    """
    with ExitStack() as stack:
        url = get_current_settings().api.url
        settings: dict[Any, Any] = {}
        if is_private := not url:
            url, password = stack.enter_context(local_server(home, port, meanwhile))
            settings = {"api.url": url, "api.auth_string": password, "api.key": None}
        assert url
        drop_head_start()
        bypass_proxy_for_loopback(url)
        if local_workers and url.startswith("http://"):
            settings["api.ssl_cert_file"] = stack.enter_context(_one_certificate())
        stack.enter_context(temporary_settings(settings))
        check_api()
        stack.callback(send_pending_records, STOP_SECONDS)
        try:
            yield is_private
        except httpx.HTTPError as error:
            raise _api_fault(error) from error


def run_to_final_state(flow: Flow[..., Any], parameters: dict[str, Any]) -> Any:
    """Call a flow with JSON values. Prefect misses a signal as a run begins or ends."""

    def create() -> FlowRun:
        with get_client(sync_client=True) as client:
            return client.create_flow_run(flow, parameters=parameters)

    with ThreadPoolExecutor(1) as thread:  # where no signal can lose the run's id
        created = thread.submit(copy_context().run, create)
        try:
            return run_flow(flow, created.result(), parameters)
        except BaseException as error:
            if isinstance(error, StepError) or not isinstance(error, Exception):
                with suppress(httpx.HTTPError):
                    _end_what_is_left(created.result().id)
            raise


def _end_what_is_left(run: UUID) -> None:
    """Tasks that were still running are abandoned, and would show as Running for ever."""
    send_pending_records(STOP_SECONDS)
    message = "The command stopped before this had finished."
    with get_client(sync_client=True) as client:
        if not ((state := client.read_flow_run(run).state) and state.is_final()):
            client.set_flow_run_state(run, Crashed(message=message), force=True)
        time.sleep(_RECORDING_SECONDS)
        left = {"flow_run_id": {"any_": [run]}, "state": {"type": {"any_": _UNFINISHED}}}
        for task in client.read_task_runs(task_run_filter=TaskRunFilter.model_validate(left)):
            client.set_task_run_state(task.id, Crashed(message=message), force=True)


def check_api() -> None:
    with get_client(sync_client=True) as client:
        try:
            client.hello()  # unlike the health check, it needs the password
        except httpx.HTTPError as error:
            raise _api_fault(error) from error


def _api_fault(error: httpx.HTTPError) -> WecError:
    api = f"the Prefect API at {redacted(get_current_settings().api.url or '')}"
    if not isinstance(error, httpx.HTTPStatusError):
        return WecError(f"Cannot reach {api}: {error}")
    if (status := error.response.status_code) in (401, 403):
        return WecError(f"Cannot log in to {api}. Set PREFECT_API_AUTH_STRING or PREFECT_API_KEY.")
    return WecError(f"Status {status} from {api}. See that server's log, and its free disk space.")


@contextmanager
def _one_certificate() -> Iterator[str]:
    """Each of Prefect's clients loads the CA bundle, even for plain HTTP. A short one is quick."""
    end = "-----END CERTIFICATE-----\n"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "one.pem")
        path.write_text(certifi.contents().partition(end)[0] + end)
        yield str(path)
