"""Writing a file so that it appears whole or not at all."""

import errno
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from wec.store.filesystems import is_local, locate

_OPEN_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


@contextmanager
def atomic_write(uri: str, durable: bool = True) -> Iterator[BinaryIO]:
    """A binary file that becomes `uri` if the block ends well. Missing folders are made."""
    filesystem, path = locate(uri)
    if not is_local(filesystem):
        # An object opened for writing is published on close even after an error, so upload last.
        with tempfile.TemporaryDirectory() as folder:
            draft = Path(folder, "draft")
            with draft.open("wb") as file:
                yield file
            filesystem.put_file(str(draft), path)
    elif is_stream(Path(path)):
        with Path(path).open("ab") as file:
            yield file
    else:
        with _replacing(Path(path).resolve(), durable) as file:
            yield file


def is_stream(path: Path) -> bool:
    return str(path).startswith(_OPEN_DESCRIPTORS) or (path.exists() and not path.is_file())


@contextmanager
def _replacing(target: Path, durable: bool) -> Iterator[BinaryIO]:
    target.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(target))
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
        if durable:
            # The caller may have closed it, and Windows syncs only a handle that can write.
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
