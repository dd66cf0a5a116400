"""The Prefect API of a run: the user's, or a private server that lasts as long as it is used."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import certifi
import httpx
from prefect.settings import get_current_settings, temporary_settings
lazy from prefect import get_client
lazy from prefect.events.worker import EventsWorker
lazy from prefect.logging.handlers import APILogWorker

from flows.runtime.local_server import STOP_SECONDS, local_server
from wec.errors import WecError
from wec.store.credentials import redacted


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
        if local_workers and url.startswith("http://"):
            settings["api.ssl_cert_file"] = stack.enter_context(_one_certificate())
        stack.enter_context(temporary_settings(settings))
        check_api()
        stack.callback(_send_pending_records)
        try:
            yield is_private
        except httpx.HTTPError as error:
            raise _api_fault(error) from error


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
    """Each task loads the CA bundle, even for plain HTTP. A short one halves a task's cost."""
    end = "-----END CERTIFICATE-----\n"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "one.pem")
        path.write_text(certifi.contents().partition(end)[0] + end)
        yield str(path)


def _send_pending_records() -> None:
    """Task states and logs travel in the background, and the server is about to stop."""
    EventsWorker.drain_all(timeout=STOP_SECONDS)
    APILogWorker.drain_all(timeout=STOP_SECONDS)
