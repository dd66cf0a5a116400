"""A result's address in the store: a digest of the code and the inputs that make it."""

import hashlib
import json
from typing import Any
from weakref import WeakKeyDictionary

from tasks import encoding
from tasks.provenance import code_digest, digest, part_digest, source_digest
from wec.ensemble.members import Member
from wec.store.store import ARTIFACTS, MODELS
from wec.training.runner import Given, Step
from wec.training.steps import publish

_ADDRESSES: WeakKeyDictionary[Step[Any], str] = WeakKeyDictionary()


def address_of(step: Step[Any]) -> str:
    if step not in _ADDRESSES:
        _ADDRESSES[step] = _address(step)
    return _ADDRESSES[step]


def stored_at(address: str) -> Step[Any]:
    """A handle to a result that is in the store already."""
    step = Stored(lambda: None, address)
    _ADDRESSES[step] = address
    return step


class Stored(Step[Any]):
    pass


def _address(step: Step[Any]) -> str:
    form = source_digest(encoding.__name__)
    if isinstance(step, Given):
        return f"{ARTIFACTS}/given/{digest([form, _content(step.value)])}"
    function = step.function
    inputs = json.dumps(step.key or step.inputs, default=_identity, sort_keys=True)
    key = digest([form, function.__name__, code_digest(function.__module__), inputs])
    if function is publish:
        return f"{MODELS}/{key}.wec"
    return f"{ARTIFACTS}/{function.__name__.strip('_')}/{key}"


def _identity(value: object) -> object:
    if isinstance(value, Step):
        return address_of(value)
    if isinstance(value, Member):  # which finds its code by name
        return [str(value), *map(part_digest, value.parts.values())]
    return _content(value) if type(value) in encoding.CLASSES.values() else part_digest(value)


def _content(value: object) -> str:
    content = hashlib.sha256()
    for array in encoding.encode(value).arrays.values():
        content.update(f"{array.dtype}{array.shape}".encode() + array.tobytes())
    return content.hexdigest()
