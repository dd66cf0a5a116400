"""The local Prefect server's database. A new one starts as a copy of an empty one.

Prefect builds an empty database by running all its migrations, which takes longer than the rest of
the server's start. The user's cache therefore keeps the first that each Prefect release builds.
"""

import sqlite3
import tempfile
from contextlib import closing
from importlib import metadata
from pathlib import Path

from wec.store.filesystems import user_cache

_NAME = "prefect.db"


def exists(home: Path) -> bool:
    return (home / _NAME).exists()


def remove(home: Path) -> None:
    for ending in ("", "-wal", "-shm", "-journal"):
        (home / f"{_NAME}{ending}").unlink(missing_ok=True)


def start_from_empty(home: Path) -> bool:
    """Whether the cache had a sound one to copy."""
    remove(home)  # a journal that outlived its database would spoil the copy
    return _copy(_empty(), home / _NAME)


def keep_as_empty(home: Path) -> None:
    """Call this before any run has reached the server."""
    _copy(home / _NAME, _empty())


def _empty() -> Path:
    return user_cache().absolute() / f"empty-prefect-{metadata.version('prefect')}.db"


def _copy(source: Path, target: Path) -> bool:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with (
            tempfile.TemporaryDirectory(dir=target.parent) as folder,
            closing(sqlite3.connect(f"{source.absolute().as_uri()}?mode=ro", uri=True)) as opened,
        ):
            draft = Path(folder, _NAME)
            opened.execute("VACUUM INTO ?", [str(draft)])
            draft.replace(target)
    except OSError, sqlite3.Error:  # the server then builds its own
        return False
    return True
