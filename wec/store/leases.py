"""A running flow keeps a fresh note in the store, so that `wec clean` leaves its work alone."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from wec.errors import InputError, WecError
from wec.store.store import ARTIFACTS, Store

RUNNING = f"{ARTIFACTS}/running"
_RENEW_SECONDS = 15
_STALE_SECONDS = 120  # a killed flow cannot remove its note


@contextmanager
def lease(store: Store) -> Iterator[str]:
    """Yields the note's address. Writing it also shows at once whether the store works."""
    store = replace(store, patient=False)
    address = f"{RUNNING}/{secrets.token_hex(16)}"
    try:
        store.write_bytes(address, b"running")
    except FileNotFoundError as error:
        raise InputError(f"Cannot write to the store {store.root}: {error}") from error
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(_RENEW_SECONDS):
            with suppress(OSError, WecError):
                store.write_bytes(address, b"running")

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield address
    finally:
        ended.set()
        with suppress(OSError, WecError):
            store.remove(address)


def is_in_use(store: Store) -> bool:
    return any(age(details) < _STALE_SECONDS for details in store.below(RUNNING).values())


def age(details: dict[str, Any]) -> float:
    """Seconds since a file was written, from its entry in a listing."""
    written = details.get("mtime") or details.get("LastModified") or details.get("created") or 0
    return time.time() - (written if isinstance(written, int | float) else written.timestamp())
