"""Finds the model file that a user means: a path, NAME or NAME@VERSION."""

from pathlib import Path

from wec.errors import ModelFileError
from wec.store.names import split_reference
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


def describe(reference: str, uri: str, store: str | None = None) -> str:
    """NAME@VERSION of the model that `reference` resolved to, or else its path."""
    if uri == reference or not (parts := split_reference(reference)):
        return reference
    history = History(Store.at(store), parts[0])
    found = (own.number for own in history.versions() if history.store.uri(own.model) == uri)
    return f"{history.name}@{next(found)}"
