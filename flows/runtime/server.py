"""A Prefect server on a loopback port, run as a script in its home folder.

It prints its address when it is ready. It stops once its standard input has closed and no other
command uses it, so it never outlives its users, however they end.
"""

import asyncio
import gc
import os
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout
lazy import uvicorn
lazy from prefect.server.api.server import create_app
lazy from prefect.server.utilities.messaging.memory import Topic

# A lasting server holds SERVING and writes ADDRESS. Each of its users holds a lock in USERS.
ADDRESS, SERVING, STARTING, USERS = "address", "serving.lock", "start.lock", "users"


def is_held(lock: Path) -> bool:
    try:
        with FileLock(lock, timeout=0):
            return False
    except Timeout:
        return True


def has_users(home: Path) -> bool:
    return any(map(is_held, (home / USERS).glob("*.lock")))


def _serve(port: int | None) -> None:
    """With a port it is lasting: it has the UI, runs schedules and takes other users."""
    gc.disable()  # these imports make a million lasting objects, and no garbage

    serving = FileLock(SERVING, thread_local=False)
    listener = _listen(port or 0)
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

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            await _events_recorded()
            await super().shutdown(sockets)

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

    app = create_app(ephemeral=port is None)
    server = Server(
        uvicorn.Config(app, log_level="error", lifespan="on", timeout_graceful_shutdown=5)
    )
    threading.Thread(target=stop_when_unused, daemon=True).start()
    server.run([listener])


def _listen(port: int) -> socket.socket:
    with suppress(OSError):
        return socket.create_server(("127.0.0.1", port))
    return socket.create_server(("127.0.0.1", 0))


async def _events_recorded() -> None:
    """Prefect's shutdown drops the task states that still wait in its queues."""

    quiet = 0
    with suppress(AttributeError):  # another release may keep them elsewhere
        for _ in range(200):
            waiting = any(each._queue.qsize() for each in Topic.by_name("events")._subscriptions)
            quiet = 0 if waiting else quiet + 1
            if quiet == 3:
                return
            await asyncio.sleep(0.03)


if __name__ == "__main__":
    _serve(int(sys.argv[1]) if sys.argv[1:] else None)
    os._exit(0)  # everything is saved, and unloading Prefect's modules takes a second
