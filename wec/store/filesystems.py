"""Local paths and fsspec URIs, behind one kind of file system and one kind of fault."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import fsspec
from fsspec.implementations.local import LocalFileSystem

from wec.errors import InputError
from wec.store.proxies import bypass_proxy_for_loopback


def locate(uri: str) -> tuple[fsspec.AbstractFileSystem, str]:
    """The file system of a path or URI, and the path within it."""
    if "://" not in uri:
        return LocalFileSystem(), LocalFileSystem._strip_protocol(uri)
    bypass_proxy_for_loopback()
    try:
        # A cached listing would hide what other processes have written.
        return fsspec.core.url_to_fs(uri, use_listings_cache=False)
    except (ImportError, ValueError) as error:
        raise InputError(f"Cannot open {uri}: {error}") from error


def is_local(filesystem: fsspec.AbstractFileSystem) -> bool:
    return isinstance(filesystem, LocalFileSystem)


def open_binary(filesystem: fsspec.AbstractFileSystem, path: str) -> BinaryIO:
    """A file with the standard library's whole interface, which fsspec's own files lack."""
    if is_local(filesystem):
        return Path(path).open("rb")
    # Small blocks, as a look at the first rows would otherwise fetch 50 MB.
    return io.BufferedReader(filesystem.open(path, "rb", block_size=8 * 2**20))


@contextmanager
def storage_faults(uri: str) -> Iterator[None]:
    """Turn the S3 client's own exceptions into OSError, or InputError if a retry cannot help."""
    try:
        yield
    except Exception as error:
        boto = sys.modules.get("botocore.exceptions")  # loaded only once S3 is in use
        if boto is None or not isinstance(error, boto.BotoCoreError):
            raise
        reason = " ".join(str(error).split())
        if isinstance(error, boto.NoCredentialsError | boto.ParamValidationError):
            raise InputError(f"Cannot open {uri}: {reason}. Check your S3 settings.") from error
        raise ConnectionError(f"Cannot reach {uri}: {reason}") from error


def user_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "wec")
