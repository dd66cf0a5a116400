"""Finds the model file that a user means."""


def resolve(reference: str, store: str | None = None) -> str:
    """The path or URI of the model file."""
    return reference
