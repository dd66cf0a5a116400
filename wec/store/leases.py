"""A running flow keeps a fresh note in the store, so that `wec clean` leaves its work alone."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from wec.errors import InputError, WecError
from wec.store.retries import FEW_ATTEMPTS
from wec.store.store import ARTIFACTS, Store

RUNNING = f"{ARTIFACTS}/running"
_NOTE = b"running"
_RENEW_SECONDS = 15
_STALE_SECONDS = 120  # a killed flow cannot remove its note


@contextmanager
def lease(store: Store) -> Iterator[str]:
    """Yields the note's address. Writing it also shows at once whether the store works."""
    store = replace(store, attempts=FEW_ATTEMPTS)
    address = f"{RUNNING}/{secrets.token_hex(16)}"
    try:
        store.write_bytes(address, _NOTE)
    except FileNotFoundError as error:
        raise InputError(f"Cannot write to the store {store.root}: {error}") from error
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(_RENEW_SECONDS):
            with suppress(OSError, WecError):
                store.write_bytes(address, _NOTE)

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield address
    finally:
        ended.set()
        with suppress(OSError, WecError):
            store.remove(address)


def is_lease(store: Store, address: str) -> bool:
    with suppress(FileNotFoundError):  # its flow has just ended
        return address.startswith(f"{RUNNING}/") and store.read_bytes(address, 0, 8) == _NOTE
    return False


def live_lease(store: Store) -> str | None:
    """The note of a flow that is running, if there is one."""
    notes = (address for address in store.below(RUNNING) if is_lease(store, address))
    return next((address for address in notes if store.age(address) < _STALE_SECONDS), None)
