"""Run files: the settings of a run and its schedule, as YAML."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel

from wec.errors import InputError
from wec.store.names import split_reference

_PATHS = ("data", "test", "label_map", "out", "store", "model")


@dataclass(frozen=True)
class RunFile:
    settings: dict[str, Any]
    flow: str
    schedule: str | None
    timezone: str | None


def flags_over(
    usual: Mapping[str, Any], flags: Mapping[str, Any], settings: type[BaseModel]
) -> dict[str, Any]:
    """A run file's settings, and in their place those that were given as flags."""
    names = settings.model_fields.keys() & flags
    return {**usual, **{name: flags[name] for name in names if flags[name] not in (None, [])}}


def read_run_file(path: str | None) -> dict[str, Any]:
    """The settings of a run that trains."""
    if not path:
        return {}
    file = parse_run_file(path)
    if file.flow != "train":
        raise InputError(f"{path} describes the flow {file.flow!r}, which does not train.")
    return file.settings


def parse_run_file(path: str) -> RunFile:
    """Relative paths in it start from the file's own folder."""
    try:
        # Every value stays a string until its setting's type is known: `label: no` is a name.
        values = yaml.load(Path(path).read_bytes(), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {_describe(error)}.") from error
    if not isinstance(values, dict):
        raise InputError(f"{path} holds no settings. Write lines such as `preset: fast`.")
    settings = {
        str(name).lower().replace("-", "_"): value
        for name, value in values.items()
        if value not in ("", "null", "~")
    }
    folder = Path(path).resolve().parent
    for name in settings.keys() & _PATHS:
        is_named_model = name == "model" and split_reference(str(settings[name]))
        if not is_named_model:
            settings[name] = _within(folder, settings[name])
    flow, schedule, timezone = (
        str(settings.pop(name, "")) or None for name in ("flow", "schedule", "timezone")
    )
    return RunFile(settings, flow or "train", schedule, timezone)


def _describe(error: yaml.YAMLError) -> str:
    """Without the quoted line, which may hold a secret."""
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f"{error.problem}, in line {error.problem_mark.line + 1}"
    return " ".join(str(error).split())


def _within(folder: Path, value: Any) -> Any:
    if isinstance(value, list):
        return [_within(folder, each) for each in value]
    if not isinstance(value, str) or "://" in value:
        return value
    return os.path.normpath(folder / Path(value).expanduser())
