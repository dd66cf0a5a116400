"""A Prefect server on a loopback port, as a process of its own.

It loads its libraries, reads its orders as one line of JSON, and prints its address when it is
ready. It stops once its standard input has closed and no other command uses it, so it never
outlives its users, however they end.
"""

import gc
import json
import os
import socket
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path

lazy import uvicorn
lazy from filelock import FileLock, Timeout
lazy from prefect.server.api.server import create_app

lazy from flows.runtime.prefect_internals import brief_app, dependable

# A lasting server holds SERVING and writes ADDRESS. Each of its users holds a lock in USERS.
ADDRESS, SERVING, STARTING, USERS = "address", "serving.lock", "start.lock", "users"
LOG = "server.log"
# Prefect reads its settings as it is imported. The libraries that it builds on need not wait.
_LIBRARIES = """
    sqlalchemy.ext.asyncio sqlalchemy.dialects.postgresql sqlalchemy.dialects.sqlite asyncpg
    fastapi docket uvicorn httpx httpcore pydantic_settings rich.console rich.logging griffe jinja2
    yaml fsspec websockets.asyncio.client opentelemetry.trace coolname filelock aiosqlite
    pathspec prometheus_client jsonschema pluggy amplitude dateutil.rrule whenever cryptography
"""


def is_held(lock: Path) -> bool:
    try:
        with FileLock(lock, timeout=0):
            return False
    except Timeout:
        return True


def has_users(home: Path) -> bool:
    return any(map(is_held, (home / USERS).glob("*.lock")))


def _main() -> None:
    gc.disable()  # the imports make a million lasting objects, and no garbage
    for library in _LIBRARIES.split():
        with suppress(ImportError):
            import_module(library)
    if line := sys.stdin.readline():
        orders = json.loads(line)
        os.environ.update(orders["settings"])
        os.chdir(os.environ["PREFECT_HOME"])
        with Path(LOG).open("a") as log:
            os.dup2(log.fileno(), sys.stderr.fileno())
        _serve(orders["port"])


def _serve(port: int | None) -> None:
    """With a port it is lasting: it has the UI, runs schedules and takes other users."""
    serving = FileLock(SERVING, thread_local=False)
    listener = _listen(port or 0)
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/api"

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            if port is not None:
                serving.acquire()
                Path(ADDRESS).write_text(address)
            await super().startup(sockets)
            gc.freeze()
            gc.enable()
            with suppress(BrokenPipeError):
                print(address, flush=True)

    def stop_when_unused() -> None:
        sys.stdin.read()
        while not server.started:  # stopping in mid-migration would ruin the database
            time.sleep(0.1)
        while serving.is_locked:
            with FileLock(STARTING):
                if not has_users(Path()):
                    serving.release()
            time.sleep(0.2)
        server.should_exit = True

    config = uvicorn.Config(
        dependable(brief_app() if port is None else create_app()),
        log_level="error",
        lifespan="on",
        timeout_graceful_shutdown=5,
        ws_per_message_deflate=False,
    )
    server = Server(config)
    threading.Thread(target=stop_when_unused, daemon=True).start()
    server.run([listener])


def _listen(port: int) -> socket.socket:
    with suppress(OSError):
        return socket.create_server(("127.0.0.1", port))
    return socket.create_server(("127.0.0.1", 0))


if __name__ == "__main__":
    _main()
    os._exit(0)  # everything is saved, and unloading Prefect's modules takes a second
