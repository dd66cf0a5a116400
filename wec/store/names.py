"""How a model in a store is named: NAME, or NAME@VERSION."""

import re

_REFERENCE = re.compile(r"(\w[\w.-]{0,99})(?<!\.wec)(?:@v?([0-9]{1,9}))?")


def split_reference(reference: str) -> tuple[str, int | None] | None:
    """The name and the version, or None for what can only be a path."""
    match = _REFERENCE.fullmatch(reference)
    return (match[1], int(match[2]) if match[2] else None) if match else None
