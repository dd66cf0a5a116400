"""From the paths, globs and URIs that a user gives to streams of unpacked bytes."""

import glob
import gzip
import io
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, BinaryIO, cast
lazy from compression import zstd

from fsspec import AbstractFileSystem

from wec.data.limits import describe_size
from wec.errors import InputError
from wec.store.filesystems import is_local, locate, open_binary

TABLE_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".xls"}
_GZIP_MARK = b"\x1f\x8b"
_ZSTD_MARKS = (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")  # pzstd starts with the second
_CLUTTER = re.compile(r"(^|/)(\.|~\$|__MACOSX/|(_SUCCESS|Thumbs\.db|desktop\.ini)$)")
_SHEET = re.compile(r"(.+\.(?:xls[xmb]?|ods))#(.+)", re.IGNORECASE)


@dataclass(frozen=True)
class File:
    filesystem: AbstractFileSystem
    path: str
    name: str  # for messages; within a folder, the path below it
    max_bytes: int
    sheet: str | None = None

    @property
    def suffix(self) -> str:
        return format_suffix(self.path)

    @contextmanager
    def open_packed(self) -> Iterator[BinaryIO]:
        with open_binary(self.filesystem, self.path) as stream:
            self.check_size(stream.seek(0, io.SEEK_END))
            stream.seek(0)
            yield stream

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """The bytes, unpacked if need be. Reading past `max_bytes` raises InputError."""
        with self.open_packed() as stream:
            start = stream.read(4)
            stream.seek(0)
            if start.startswith(_GZIP_MARK):
                yield io.BufferedReader(
                    _Unpacked(gzip.GzipFile(fileobj=stream, mode="rb"), "gzip", self)
                )
            elif start in _ZSTD_MARKS:
                yield io.BufferedReader(_Unpacked(zstd.ZstdFile(stream), "Zstandard", self))
            else:
                yield stream

    def check_size(self, size: int) -> None:
        if size > self.max_bytes:
            raise InputError(
                f"{self.name} is larger than the limit of {describe_size(self.max_bytes)} "
                "unpacked. Use a part of it."
            )


@dataclass(frozen=True)
class Folder:
    """One text a file, and one class a sub-folder."""

    name: str
    files: list[File]


class _Unpacked(io.RawIOBase):
    def __init__(self, stream: io.BufferedIOBase, kind: str, file: File) -> None:
        self._stream, self._kind, self._file = stream, kind, file

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        with self._checked():
            return self._stream.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        with self._checked():
            return self._stream.readinto(buffer)

    @contextmanager
    def _checked(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, gzip.BadGzipFile, zlib.error, zstd.ZstdError) as error:
            raise InputError(
                f"{self._file.name} is a damaged or incomplete {self._kind} file. Fetch it again."
            ) from error
        self._file.check_size(self._stream.tell())


def unpacked_name(path: str) -> str:
    return re.sub(r"\.(gz|zst)$", "", path, flags=re.IGNORECASE)


def format_suffix(path: str) -> str:
    return PurePosixPath(unpacked_name(path)).suffix.lower()


def find_sources(uris: Sequence[str], max_bytes: int) -> list[File | Folder]:
    """Expand globs and folders, in a stable order. A file that is named twice is read once."""
    if not uris:
        raise InputError("No input was given. Name a file, a folder or a glob.")
    found: dict[object, File | Folder] = {}
    for uri in uris:
        for source in _expand(uri, max_bytes):
            key = (source.path, source.sheet) if isinstance(source, File) else source.name
            found.setdefault(key, source)
    return list(found.values())


def files_of(sources: Sequence[File | Folder]) -> Iterator[File]:
    for source in sources:
        yield from source.files if isinstance(source, Folder) else [source]


def _expand(uri: str, max_bytes: int) -> Sequence[File | Folder]:
    filesystem, path = locate(uri)
    kind = _kind(filesystem, path)
    if kind == "file":
        return [File(filesystem, path, uri, max_bytes)]
    if kind == "directory":
        return _expand_folder(filesystem, path, uri, max_bytes)
    if kind is not None:
        raise InputError(f"{uri} is not a regular file. Save it to a file first.")
    if (named := _SHEET.fullmatch(path)) and _kind(filesystem, named[1]) == "file":
        return [File(filesystem, named[1], uri, max_bytes, sheet=named[2])]
    if not glob.has_magic(path):
        raise InputError(f"{uri} does not exist. Check the path.")
    matches = [
        match
        for match, details in cast(dict, filesystem.glob(path, detail=True)).items()
        if details["type"] != "directory" and not _CLUTTER.search(PurePosixPath(match).name)
    ]
    if not matches:
        raise InputError(f"No file matches {uri}. Check the pattern.")
    return [
        File(filesystem, match, _shown(filesystem, match), max_bytes)
        for match in sorted(matches, key=_natural_order)
    ]


def _expand_folder(
    filesystem: AbstractFileSystem, path: str, uri: str, max_bytes: int
) -> Sequence[File | Folder]:
    root = path.rstrip("/") + "/"
    names = [found.removeprefix(root) for found in _paths_below(filesystem, path)]
    names = [name for name in names if name and not (name.endswith("/") or _CLUTTER.search(name))]
    # By file name before class, so that numbered files come in the order of their numbers.
    names.sort(key=lambda name: (_natural_order(name.rpartition("/")[2]), name))
    if not names:
        raise InputError(f"The folder {uri} has no files. Check the path.")
    tables = [name for name in names if format_suffix(name) in TABLE_SUFFIXES]
    if not tables:
        return [Folder(uri, [File(filesystem, root + name, name, max_bytes) for name in names])]
    if tables != names or any("/" in name for name in names):
        raise InputError(
            f"The folder {uri} holds tables such as {tables[0]} among other files or sub-folders. "
            "Name the files to read, or give a glob."
        )
    return [File(filesystem, root + name, f"{uri.rstrip('/')}/{name}", max_bytes) for name in names]


def _paths_below(filesystem: AbstractFileSystem, path: str) -> list[str]:
    """Every file, also in a class folder that is a symbolic link, which `find` does not enter."""
    paths = []
    for found, details in filesystem.find(path, detail=True).items():
        if details.get("islink") and filesystem.isdir(found):
            paths += filesystem.find(found)
        else:
            paths.append(found)
    return paths


def _kind(filesystem: AbstractFileSystem, path: str) -> str | None:
    try:
        return filesystem.info(path)["type"]  # `isfile` would take a network fault for a no
    except FileNotFoundError, NotADirectoryError:
        return None


def _shown(filesystem: AbstractFileSystem, path: str) -> str:
    return path if is_local(filesystem) else filesystem.unstrip_protocol(path)


def _natural_order(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
