"""Finds the model file that a user means: a path, NAME or NAME@VERSION."""

from contextlib import suppress
from datetime import date
from pathlib import Path, PurePath

from wec.errors import ModelFileError
from wec.store.names import split_reference
lazy from wec.store.filesystems import locate
lazy from wec.store.store import Store
lazy from wec.versions.history import History


def resolve(reference: str, store: str | None = None) -> str:
    """The path or URI of the model file. A file of that name comes before a named model."""
    parts = split_reference(reference)
    if parts is None or Path(reference).is_file():
        return reference

    name, number = parts
    history = History(Store.at(store), name)
    if number is None and (promotion := history.last_promotion()):
        return history.store.uri(promotion.model)
    if not history.numbers():
        raise ModelFileError(
            f"There is no model file {reference}, and no model of that name in "
            f"{history.store.root}."
        )
    if number is None:
        raise ModelFileError(f"No version of {name} is promoted. See `wec models list {name}`.")
    return history.store.uri(history.version(number).model)


def made_on(reference: str, uri: str, store: str | None = None) -> tuple[str, date | None]:
    """The model's name, and the day on which its version was recorded or its file written.

    The model file holds neither, so that equal runs make equal files.
    """
    name = describe(reference, uri, store)
    if uri == reference:
        return PurePath(uri).name, written_on(uri)
    own, _, number = name.rpartition("@")
    return name, History(Store.at(store), own).version(int(number)).day


def written_on(uri: str) -> date | None:
    filesystem, path = locate(uri)
    with suppress(NotImplementedError):  # a web server's files have no date
        return filesystem.modified(path).date()
    return None


def describe(reference: str, uri: str, store: str | None = None) -> str:
    """NAME@VERSION of the model that `reference` resolved to, or else its path."""
    if uri == reference or not (parts := split_reference(reference)):
        return reference
    history = History(Store.at(store), parts[0])
    found = (own.number for own in history.versions() if history.store.uri(own.model) == uri)
    return f"{history.name}@{next(found)}"
