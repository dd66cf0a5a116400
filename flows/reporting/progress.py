"""How far a run is, for the terminal and for the Prefect UI."""

import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import Self, cast
from uuid import UUID

from httpx import HTTPError
from prefect.artifacts import create_progress_artifact, update_progress_artifact

# Told the number of finished steps, the number started so far, and the last one's title.
on_progress: ContextVar[Callable[[int, int, str], None] | None] = ContextVar(
    "on_progress", default=None
)

_EVERY_SECONDS = 2


class Progress:
    def __enter__(self) -> Self:
        self._artifact = cast(UUID, create_progress_artifact(0.0, "progress", "Starting"))
        self._sent = time.monotonic()
        self._done = 0
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error is None:
            self._send(100.0, f"All {self._done} steps are done")

    def update(self, done: int, total: int, title: str) -> None:
        self._done = done
        if report := on_progress.get():
            report(done, total, title)
        # With nothing running, the steps still to come are not known.
        if done < total and time.monotonic() - self._sent > _EVERY_SECONDS:
            self._send(round(100 * done / total, 1), f"{done} of {total} steps are done")

    def _send(self, percent: float, description: str) -> None:
        with suppress(HTTPError):  # not worth failing a run for
            update_progress_artifact(self._artifact, percent, description)
        self._sent = time.monotonic()
