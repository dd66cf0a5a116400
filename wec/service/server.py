"""Binds the port and runs the service until it is stopped."""

import gc
import socket
from collections.abc import Callable

import uvicorn

from wec.errors import InputError
from wec.service.app import create_app
from wec.service.guard import is_loopback
from wec.service.watcher import Watcher

_SHORTEST_TOKEN = 16


def run_server(
    watcher: Watcher,
    host: str,
    port: int,
    token: str | None,
    max_bytes: int,
    notify: Callable[[str], None],
) -> None:
    check_exposure(host, token)
    watcher.refresh()
    config = uvicorn.Config(
        create_app(watcher, token, max_bytes),
        log_level="error",
        server_header=False,
        ws="none",
        # Longer than a load balancer's usual minute, which would else reuse a closing connection.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=20,
    )
    with _listen(host, port) as listener, watcher.watching():
        address = f"[{host}]" if ":" in host else host
        gc.freeze()  # or each full collection walks all the libraries, in some request's time
        notify(f"Serving {watcher.reference} at http://{address}:{listener.getsockname()[1]}")
        uvicorn.Server(config).run([listener])


def check_exposure(host: str, token: str | None) -> None:
    if token is None and not is_loopback(host):
        raise InputError(
            f"Other machines could reach {host or 'every address'}, so a token is required. "
            "Set WEC_TOKEN to a long random string."
        )
    if token is not None and (
        len(token) < _SHORTEST_TOKEN or not all("!" <= c <= "~" for c in token)
    ):
        raise InputError(
            f"The token needs at least {_SHORTEST_TOKEN} ASCII characters, and no spaces. "
            "`openssl rand -hex 16` makes one."
        )


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {reason}. Change --host or --port."
        ) from error
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
