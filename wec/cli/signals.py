"""Ctrl-C and SIGTERM end a command in the same way: it cleans up, and prints nothing."""

import gc
import os
import signal
import socket
import sys
import threading
import time
import weakref
from typing import Any

_STOPS = signal.SIGINT, signal.SIGTERM
_CLEANUP_SECONDS = 3  # `timeout` and some shells send a signal twice


class _Interruption(KeyboardInterrupt):
    """A class of our own can have weak references."""


class StopSignals:
    """Raises KeyboardInterrupt for both, and remembers which one came."""

    def __init__(self) -> None:
        self._calm_until = 0.0
        # Python notes each signal here, even while Prefect or uvicorn has set its own handler.
        self._reader, self._writer = socket.socketpair()
        self._reader.setblocking(False)
        self._writer.setblocking(False)
        signal.set_wakeup_fd(self._writer.fileno(), warn_on_full_buffer=False)
        for number in _STOPS:
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._interrupt)
        sys.unraisablehook = self._on_unraisable

    def received(self) -> int | None:
        try:
            numbers = self._reader.recv(4096, socket.MSG_PEEK)
        except BlockingIOError:
            return None
        return next((number for number in numbers if number in _STOPS), None)

    def _interrupt(self, *_: object) -> None:
        if time.monotonic() > self._calm_until:
            self._calm_until = time.monotonic() + _CLEANUP_SECONDS
            threading.Timer(1, gc.collect).start()  # in case a cycle holds a swallowed one
            raise self._watched(_Interruption())

    def _watched(self, error: _Interruption) -> _Interruption:
        """The process ends while the error is alive, so if it is freed, a library swallowed it."""
        weakref.finalize(error, self._send_again)
        return error

    def _on_unraisable(self, lost: Any) -> None:
        """Python prints and drops what is raised within a finalizer or a callback from C."""
        if not self.received():
            sys.__unraisablehook__(lost)
        elif not isinstance(lost.exc_value, Exception | _Interruption):  # Prefect's, for SIGTERM
            self._send_again()

    def _send_again(self) -> None:
        self._calm_until = 0.0
        threading.Timer(0.2, os.kill, (os.getpid(), self.received() or signal.SIGINT)).start()
