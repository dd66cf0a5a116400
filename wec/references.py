"""Finds the model file that a user means: a path, NAME or NAME@VERSION."""

import re
from pathlib import Path

from wec.errors import ModelFileError

_REFERENCE = re.compile(r"(\w[\w.-]{0,99})(?<!\.wec)(?:@v?([0-9]{1,9}))?")


def split_reference(reference: str) -> tuple[str, int | None] | None:
    """The name and the version, or None for what can only be a path."""
    match = _REFERENCE.fullmatch(reference)
    return (match[1], int(match[2]) if match[2] else None) if match else None


def resolve(reference: str, store: str | None = None) -> str:
    """The path or URI of the model file. A file of that name comes before a named model."""
    parts = split_reference(reference)
    if parts is None or Path(reference).is_file():
        return reference
    from wec.store import Store  # imported late, as it would slow every prediction from a file
    from wec.versions.history import History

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
