"""Run files: the settings of a run, as YAML."""

import os
from pathlib import Path
from typing import Any

import yaml

from wec.errors import InputError

_PATHS = ("data", "test", "label_map", "out", "store")


def read_run_file(path: str) -> dict[str, Any]:
    """Relative paths in it start from the file's own folder."""
    try:
        # Every value stays a string until its setting's type is known: `label: no` is a name.
        values = yaml.load(Path(path).read_bytes(), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(values, dict):
        raise InputError(f"{path} holds no settings. Write lines such as `preset: fast`.")
    settings = {
        str(name).lower().replace("-", "_"): value
        for name, value in values.items()
        if value not in ("", "null", "~")
    }
    folder = Path(path).resolve().parent
    return settings | {name: _within(folder, settings[name]) for name in _PATHS if name in settings}


def _within(folder: Path, value: Any) -> Any:
    if isinstance(value, list):
        return [_within(folder, each) for each in value]
    if not isinstance(value, str) or "://" in value:
        return value
    return os.path.normpath(folder / Path(value).expanduser())
