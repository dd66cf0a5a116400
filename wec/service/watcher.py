"""Keeps the model that a reference names, as that changes."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from threading import Event, Thread

from wec.errors import InputError, ModelFileError
from wec.model.file import read_model
from wec.model.model import Model
from wec.prediction.labelling import Labeller
from wec.prediction.promises import unmet_promise
from wec.settings.rule import RuleOptions
from wec.store.filesystems import locate
from wec.trust.explanation import explain
from wec.versions.references import describe, resolve


@dataclass(frozen=True)
class Loaded:
    labeller: Labeller
    version: str
    fingerprint: str
    loaded_at: datetime


class Watcher:
    """A request takes `current` once, so it is answered by one model from start to end."""

    current: Loaded

    def __init__(
        self, reference: str, store: str | None, seconds: float, notify: Callable[[str], None]
    ) -> None:
        self.reference = reference
        self._store, self._seconds, self._notify = store, seconds, notify
        self._seen: object = None
        self._complaint = ""

    def refresh(self) -> bool:
        """Load the model if its file is not the one last seen. Returns whether it did."""
        uri = resolve(self.reference, self._store)
        stamp = _stamp(uri)
        if stamp == self._seen:
            return False
        try:
            self.current = _load(uri, describe(self.reference, uri, self._store))
        except ModelFileError:
            self._seen = stamp  # unlike a network fault, this lasts until the file changes
            raise
        self._seen = stamp
        return True

    def check(self) -> None:
        """Whatever is wrong with a new model, the old one goes on serving."""
        try:
            if self.refresh():
                self._notify(f"Now serving model {self.current.fingerprint}.")
            self._complaint = ""
        except Exception as error:
            if self._complaint != repr(error):
                self._complaint = repr(error)
                self._notify(f"Still serving model {self.current.fingerprint}: {error}")

    @contextmanager
    def watching(self) -> Iterator[None]:
        stop = Event()

        def watch() -> None:
            while not stop.wait(self._seconds):
                self.check()

        Thread(target=watch, name="watcher", daemon=True).start()
        try:
            yield
        finally:
            stop.set()


def _stamp(uri: str) -> tuple[str, str | None]:
    """Changes with the file's size, times or ETag."""
    filesystem, path = locate(uri)
    with suppress(FileNotFoundError):
        return uri, filesystem.ukey(path)
    return uri, None


def _load(uri: str, version: str) -> Loaded:
    labeller = Labeller(read_model(uri))
    if unmet := unmet_promise(labeller.model):
        raise ModelFileError(unmet)
    # These load the members, their compiled code and SciPy, which no request should wait for.
    explain(labeller, "Warm up")
    with suppress(InputError):
        labeller.rule(RuleOptions.of({"min_precision": 0.5}))
    return Loaded(labeller, version, _fingerprint(labeller.model), datetime.now(UTC))


def _fingerprint(model: Model) -> str:
    """The same for copies of a model, wherever they are served."""
    made = json.dumps([model.classes, model.training]).encode() + model.combiner.weights.tobytes()
    return hashlib.sha256(made).hexdigest()[:12]
