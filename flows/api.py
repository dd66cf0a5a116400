"""The Prefect API of a run: the user's, or a private server that lasts as long as the run."""

import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import certifi
from filelock import FileLock
from prefect.settings import get_current_settings, temporary_settings

from wec.errors import WecError
from wec.store import private_folder

_STOP_SECONDS = 15


@contextmanager
def prefect_api(
    home: Path, *, local_workers: bool, meanwhile: Callable[[], object] = lambda: None
) -> Iterator[None]:
    """`home` holds the private server's database. `meanwhile` is called as that server starts."""
    with ExitStack() as stack:
        url = get_current_settings().api.url
        settings: dict[Any, Any] = {}
        if not url:
            secret = f"wec:{secrets.token_urlsafe(24)}"
            url = stack.enter_context(_private_server(private_folder(home), secret, meanwhile))
            settings = {"api.url": url, "api.auth_string": secret, "api.key": None}
        if local_workers and url.startswith("http://"):
            settings["api.ssl_cert_file"] = stack.enter_context(_one_certificate())
        stack.enter_context(temporary_settings(settings))
        _check_reachable(url)
        stack.callback(_send_pending_records)
        yield


@contextmanager
def _private_server(home: Path, secret: str, meanwhile: Callable[[], object]) -> Iterator[str]:
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PREFECT_")} | {
        "PREFECT_HOME": str(home),
        "PREFECT_SERVER_API_AUTH_STRING": secret,
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
        # One write for each change of state falls behind, and what is left at the end is lost.
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "1000",
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
    }
    log = home / "server.log"
    with ExitStack() as stack:
        # Two servers that create one database at once would trip over each other.
        with FileLock(home / "start.lock"), log.open("w") as errors:
            server = subprocess.Popen(
                [sys.executable, "-P", str(Path(__file__).with_name("server.py"))],
                cwd=home,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
                start_new_session=True,  # it must outlive Ctrl-C, to record how the run ended
            )
            stack.callback(server.wait)
            stack.callback(server.kill)
            meanwhile()
            assert server.stdout is not None
            port = server.stdout.readline().strip()
        if not port:
            raise WecError(f"The local Prefect server did not start. See {log}.")
        try:
            yield f"http://127.0.0.1:{port}/api"
        finally:
            with suppress(subprocess.TimeoutExpired):
                server.communicate(timeout=_STOP_SECONDS)  # closing its input stops it


@contextmanager
def _one_certificate() -> Iterator[str]:
    """Each task loads the CA bundle, even for plain HTTP. A short one halves a task's cost."""
    end = "-----END CERTIFICATE-----\n"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "one.pem")
        path.write_text(certifi.contents().partition(end)[0] + end)
        yield str(path)


def _check_reachable(url: str) -> None:
    from prefect import get_client

    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise WecError(f"Cannot reach the Prefect API at {url}: {error}")


def _send_pending_records() -> None:
    """Task states and logs travel in the background, and the server is about to stop."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    EventsWorker.drain_all(timeout=_STOP_SECONDS)
    APILogWorker.drain_all(timeout=_STOP_SECONDS)
