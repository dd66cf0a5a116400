"""Results in the store, and the inputs that a task reads from them."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from tasks.encoding import decode, encode
from tasks.keys import address_of
from tasks.mapping import mapped
from wec.features.shards import stack_rows
from wec.model.file import from_bundle, to_bundle
from wec.store.store import ARTIFACTS, MODELS, Store
from wec.training.runner import Given, Step, View, replacing_steps

_VIEWING = threading.Lock()  # so that a worker's threads share one copy of a matrix


def write_result(store: Store, address: str, result: Any) -> None:
    is_model = address.startswith(MODELS)
    store.write(address, store.share(to_bundle(result)) if is_model else encode(result))


def read_result(store: Store, address: str) -> Any:
    is_model = address.startswith(MODELS)
    return from_bundle(store.read_whole(address)) if is_model else decode(store.read(address))


class Call:
    """A step as it travels to a worker. It holds addresses, and never a matrix."""

    def __init__(self, step: Step[Any]) -> None:
        def refer(need: Step[Any]) -> Any:
            if isinstance(need, Given) and step.in_process:
                return need.value
            return _Reference(address_of(need), Call(need) if isinstance(need, View) else None)

        self.function: Callable[..., Any] = step.function
        self.inputs = {name: replacing_steps(value, refer) for name, value in step.inputs.items()}

    def arguments(self, store: Store, remember: bool = False) -> dict[str, Any]:
        return {name: _fetch(store, value, remember) for name, value in self.inputs.items()}


@dataclass(frozen=True)
class _Reference:
    address: str
    view: Call | None = field(compare=False)


class _OnDemand(Sequence[Any]):
    """A list of results, of which only one at a time need be in memory."""

    def __init__(self, store: Store, items: list[Any]) -> None:
        self._store, self._items = store, items

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, place: Any) -> Any:
        return _fetch(self._store, self._items[place], remember=False)


def _fetch(store: Store, value: Any, remember: bool) -> Any:
    if isinstance(value, list) and value and isinstance(value[0], _Reference | list):
        return _OnDemand(store, value)
    if not isinstance(value, _Reference):
        return value
    if remember and value.view:
        with _VIEWING:
            return recent_results(store, value)
    return recent_results(store, value) if remember else _load(store, value)


def _load(store: Store, reference: _Reference) -> Any:
    if not (view := reference.view):
        return read_result(store, reference.address)
    if view.function is stack_rows:
        # The system's temporary folder may be in memory.
        folder = store.uri(ARTIFACTS) if store.is_local else None
        return mapped(**view.arguments(store), folder=folder)
    return view.function(**view.arguments(store))


# A worker goes through one member's folds after another's, and each needs the same three inputs.
recent_results = lru_cache(maxsize=4)(_load)
