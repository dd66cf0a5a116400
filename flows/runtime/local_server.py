"""Starts the Prefect server of a store, or joins the lasting one that is already running."""

import json
import os
import secrets
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

lazy from filelock import FileLock

from flows.runtime import server
from wec.errors import WecError
lazy from flows.runtime import database
lazy from wec.store.folders import private_folder
lazy from wec.store.store import disk_is_full

PASSWORD = "password"
STOP_SECONDS = 15
_LEAST_FREE_BYTES = 8 * 2**20

_SETTINGS = {
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_SERVER_UI_API_URL": "/api",
    "PREFECT_SERVER_UI_STATIC_DIRECTORY": "ui",
    "PREFECT_PROFILES_PATH": os.devnull,
    # One write for each change of state would cost more than the training.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "1000",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_BATCH_SIZE": "500",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_FLUSH_INTERVAL": "1",
}
_BRIEF_SETTINGS = {
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",  # it would import Dask
}
_spare: list[subprocess.Popen[str]] = []


@contextmanager
def head_start() -> Iterator[None]:
    """Start a server's process now, as its start is the longest wait. Unused, it writes nothing."""
    _spare.append(_spawn())
    try:
        yield
    finally:
        drop_head_start()


def drop_head_start() -> None:
    while _spare:
        with _spare.pop() as process:
            process.kill()


def _spawn() -> subprocess.Popen[str]:
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PREFECT_")}
    environment["PY_KEY_VALUE_DISABLE_BEARTYPE"] = "1"  # type checks that slow an import
    path = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", server.__name__],
        env=environment | {"PYTHONPATH": os.pathsep.join(path)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        start_new_session=True,  # it must outlive Ctrl-C, to record how the run ended
    )


@contextmanager
def local_server(
    home: Path, port: int | None, meanwhile: Callable[[], object]
) -> Iterator[tuple[str, str]]:
    """Yields the API's address and its password. With a port, a new server is a lasting one."""
    private_folder(home)
    _check_room(home)
    with ExitStack() as stack:
        # Two servers that create one database at once would trip over each other.
        with FileLock(home / server.STARTING):
            password = _password(home)
            if is_joining := server.is_held(home / server.SERVING):
                drop_head_start()
                url = (home / server.ADDRESS).read_text()
            else:
                url = stack.enter_context(_started(home, port, password, meanwhile))
            if is_joining or port is not None:
                lock = home / server.USERS / f"{secrets.token_hex(8)}.lock"
                stack.callback(lock.unlink, missing_ok=True)
                stack.enter_context(FileLock(lock))
        try:
            yield url, password
        except WecError:
            _check_room(home)  # the server reports a full disk as just an error of its own
            raise


def _check_room(home: Path) -> None:
    if shutil.disk_usage(home).free < _LEAST_FREE_BYTES:
        raise disk_is_full(home)


def _password(home: Path) -> str:
    path = home / PASSWORD
    if not (path.exists() and path.stat().st_size):
        path.touch(0o600)
        path.write_text(f"wec:{secrets.token_urlsafe(24)}")
    return path.read_text().strip()


@contextmanager
def _started(
    home: Path, port: int | None, password: str, meanwhile: Callable[[], object]
) -> Iterator[str]:
    settings = _SETTINGS | (_BRIEF_SETTINGS if port is None else {})
    settings["PREFECT_HOME"] = str(home.absolute())
    settings["PREFECT_SERVER_API_AUTH_STRING"] = password
    is_new = not database.exists(home)
    is_built_here = is_new and not database.start_from_empty(home)
    if database.is_up_to_date(home):
        settings["PREFECT_SERVER_DATABASE_MIGRATE_ON_START"] = "false"
    process = _spare.pop() if _spare else _spawn()
    assert process.stdin and process.stdout
    try:
        with suppress(BrokenPipeError):
            print(json.dumps({"settings": settings, "port": port}), file=process.stdin, flush=True)
        meanwhile()
        if not (url := process.stdout.readline().strip()):
            raise WecError(f"The local Prefect server did not start. See {home / server.LOG}.")
        if is_built_here:
            database.keep_as_empty(home)
    except BaseException:
        process.kill()
        process.communicate()
        if is_new:
            database.remove(home)
        raise
    try:
        yield url
    finally:
        process.stdin.close()
        process.stdout.close()
        _wait_until_stopped(process, lambda: port is not None and server.has_users(home))


def _wait_until_stopped(process: subprocess.Popen[str], is_used: Callable[[], bool]) -> None:
    """A server that other commands use is left to stop after them."""
    try:
        with suppress(subprocess.TimeoutExpired):
            process.wait(0 if is_used() else STOP_SECONDS)
    finally:
        if not is_used():
            process.kill()
            process.wait()
