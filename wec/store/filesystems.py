"""Local paths and fsspec URIs, behind one kind of file system."""

import io
import os
from pathlib import Path
from typing import BinaryIO

import fsspec
from fsspec.implementations.local import LocalFileSystem, make_path_posix

from wec.errors import InputError
from wec.store.credentials import redacted
from wec.store.proxies import bypass_proxy_for_loopback
from wec.store.retries import ATTEMPTS, Retrying


def locate(uri: str, attempts: int = ATTEMPTS) -> tuple[fsspec.AbstractFileSystem, str]:
    """The file system of a path or URI, and the path within it.

    A remote one retries passing faults, and raises StorageError for those that last.
    """
    if "://" not in uri:
        return LocalFileSystem(), make_path_posix(uri).rstrip("/") or "/"
    bypass_proxy_for_loopback()
    try:
        # A cached listing would hide what other processes have written.
        filesystem, path = fsspec.url_to_fs(uri, use_listings_cache=False)
    except (ImportError, ValueError) as error:
        raise InputError(f"Cannot open {redacted(uri)}: {error}") from error
    if is_local(filesystem):
        return filesystem, path
    if "s3" in filesystem.protocol:
        # s3fs and botocore would each multiply our attempts, and neither covers every read.
        filesystem.retries = 1
        filesystem.config_kwargs = filesystem.config_kwargs | {"retries": {"total_max_attempts": 1}}
    return Retrying(filesystem, redacted(uri), attempts), path


def is_local(filesystem: fsspec.AbstractFileSystem) -> bool:
    return isinstance(filesystem, LocalFileSystem)


def open_binary(filesystem: fsspec.AbstractFileSystem, path: str) -> BinaryIO:
    """A file with the standard library's whole interface, which fsspec's own files lack."""
    if is_local(filesystem):
        return Path(path).open("rb")
    # Small blocks, as a look at the first rows would otherwise fetch 50 MB.
    return io.BufferedReader(filesystem.open(path, "rb", block_size=8 * 2**20))


def user_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "wec")
