"""The local Prefect server's database. A new one starts as a copy of an empty one.

Prefect builds an empty database by running all its migrations, which takes longer than the rest of
the server's start. The user's cache therefore keeps the first that each Prefect release builds.
"""

import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from importlib import metadata
from pathlib import Path

from wec.store.filesystems import user_cache

_NAME = "prefect.db"
_REVISION = "SELECT version_num FROM alembic_version"


def exists(home: Path) -> bool:
    return (home / _NAME).exists()


def remove(home: Path) -> None:
    for ending in ("", "-wal", "-shm", "-journal"):
        (home / f"{_NAME}{ending}").unlink(missing_ok=True)


def start_from_empty(home: Path) -> bool:
    """Whether the cache had a sound one to copy."""
    remove(home)  # a journal that outlived its database would spoil the copy
    return _copy(_empty(), home / _NAME, is_open=False)


def keep_as_empty(home: Path) -> None:
    """Call this before any run has reached the server."""
    _copy(home / _NAME, _empty(), is_open=True)


def is_up_to_date(home: Path) -> bool:
    """Whether it has had the last migration that the empty one has."""
    with suppress(sqlite3.Error):
        return _ask(home / _NAME, _REVISION) == _ask(_empty(), _REVISION)
    return False


def _empty() -> Path:
    return user_cache().absolute() / f"empty-prefect-{metadata.version('prefect')}.db"


def _ask(path: Path, query: str, *values: str) -> list[tuple[str]]:
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", uri=True)) as opened:
        return opened.execute(query, values).fetchall()


def _copy(source: Path, target: Path, is_open: bool) -> bool:
    with suppress(OSError, sqlite3.Error):  # the server then builds its own
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder, _NAME)
            if is_open:
                _ask(source, "VACUUM INTO ?", str(draft))
            else:
                shutil.copyfile(source, draft)  # much the quicker way
            if _ask(draft, "PRAGMA quick_check") == [("ok",)]:
                draft.replace(target)
                return True
    return False
