"""Named parts, each imported only when it is used."""

import os
from collections.abc import Mapping
from importlib import import_module
from pkgutil import resolve_name
from typing import Any

from wec.errors import InputError


class Registry[Part]:
    """A model file holds names alone, so opening one never decides what is imported."""

    def __init__(
        self, kind: str, built_in: dict[str, tuple[str, dict[str, Any]]], pretrained: str = ""
    ) -> None:
        """A name with a slash is a pretrained model, which the class `pretrained` takes."""
        self._kind = kind
        self._built_in = built_in  # name -> ("module:Class", its arguments)
        self._pretrained = pretrained
        self._added: dict[str, Part] = {}

    def add(self, name: str, part: Part) -> None:
        if name in self._built_in:
            raise InputError(f"{name!r} is built in. Choose another name, such as 'own_{name}'.")
        if not name.isidentifier():
            raise InputError(f"{name!r} is not a plain word. Use letters, digits and underscores.")
        self._added[name] = part

    def check(self, name: str) -> None:
        if not self.is_built_in(name) and name not in self._added:
            _import_plugins()
            if name not in self._added:
                known = ", ".join([*self._built_in, *self._added])
                raise InputError(
                    f"Unknown {self._kind} {name!r}. Choose from {known}, "
                    "or name the module that registers it in WEC_PLUGINS."
                )

    def get(self, name: str, options: Mapping[str, Any] | None = None) -> Part:
        self.check(name)
        if name in self._added:
            return self._added[name]
        _, arguments = self._built_in.get(name, ("", {"model": name}))
        return resolve_name(self.source(name))(**{**arguments, **(options or {})})

    def source(self, name: str) -> str:
        """The "module:Class" of a built-in part, which this does not import. Otherwise ""."""
        if name in self._built_in:
            return self._built_in[name][0]
        return self._pretrained if "/" in name else ""

    def is_built_in(self, name: str) -> bool:
        return bool(self.source(name))


def _import_plugins() -> None:
    for module in os.environ.get("WEC_PLUGINS", "").replace(",", " ").split():
        try:
            import_module(module)
        except ImportError as error:
            raise InputError(f"Cannot import {module!r} of WEC_PLUGINS: {error}.") from error
