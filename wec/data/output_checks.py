"""Refuses, before any work, an output that would destroy something or cannot be written."""

import os
import re
import secrets
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from fsspec import AbstractFileSystem

from wec.data import limits
from wec.data.formats.matrices import class_file
from wec.data.label_map import find_label_map
from wec.data.sources import File, files_of, find_sources
from wec.errors import InputError, WecError
from wec.store.atomic import is_stream
from wec.store.filesystems import is_local, locate

_IN_A_STORE = re.compile(
    r"(.*)/(?:(?:artifacts/\w+|models|models/shared)/[0-9a-f]{32,64}(?:\.[\w.]+)?"
    r"|names/[^/]+/(?:versions|promotions)/\d+\.json|prefect/.+|\.gitignore)"
)


def input_files(sources: Sequence[str], label_map: str | None = None) -> list[File]:
    """Every file that reading these sources opens."""
    files = list(files_of(find_sources(sources, limits.MAX_STREAMED_BYTES))) if sources else []
    files += list(filter(None, map(class_file, files)))
    return [*files, find_label_map(label_map)] if label_map else files


def check_output(output: str, inputs: Iterable[File | str | None]) -> None:
    """`inputs` are files, paths and URIs. The files of any store are safe without being named."""
    if output != "-":
        check_not_an_input(output, inputs)
        _check_writable(output)


def check_not_an_input(output: str, inputs: Iterable[File | str | None]) -> None:
    filesystem, path = locate(output)
    for given in filter(None, inputs):
        name, place = (
            (given.name, (given.filesystem, given.path))
            if isinstance(given, File)
            else (given, locate(given))
        )
        if _is_same(filesystem, path, *place):
            raise InputError(
                f"The output {output} would overwrite the input {name}. Give --out another name."
            )
    path = os.path.realpath(path) if is_local(filesystem) else path
    # A deployment's run does not know its run file. No output is YAML, so none replaces any.
    if path.lower().endswith((".yaml", ".yml")) and filesystem.exists(path):
        raise InputError(f"The output {output} would overwrite a run file. Give another name.")
    if (found := _IN_A_STORE.fullmatch(path)) and _is_store(filesystem, found[1]):
        raise InputError(
            f"The output {output} would overwrite a file of the store {found[1]}. "
            "Give --out a name outside the store."
        )


def _is_same(one: AbstractFileSystem, path: str, other: AbstractFileSystem, its_path: str) -> bool:
    if not (is_local(one) and is_local(other)):
        return (one.protocol, path) == (other.protocol, its_path)
    with suppress(OSError):
        return path == its_path or (Path(path).is_file() and Path(path).samefile(its_path))
    return False


def _is_store(filesystem: AbstractFileSystem, root: str) -> bool:
    folders = ("artifacts", "models", "names")
    return sum(filesystem.isdir(f"{root}/{folder}") for folder in folders) >= 2


def _check_writable(output: str) -> None:
    filesystem, path = locate(output)
    try:
        if is_local(filesystem):
            _try_local(Path(path))
        elif "s3" in filesystem.protocol:
            # This needs the same permission as writing does, and no object appears.
            bucket, key, _ = filesystem.split_path(path)
            at = {"Bucket": bucket, "Key": key}
            upload = filesystem.call_s3("create_multipart_upload", **at)
            with suppress(OSError, WecError):
                filesystem.call_s3("abort_multipart_upload", UploadId=upload["UploadId"], **at)
        else:
            trial = f"{path}.{secrets.token_hex(8)}.part"
            filesystem.pipe_file(trial, b"")
            filesystem.rm_file(trial)
    except OSError as error:
        reason = (error.strerror or str(error)).rstrip(".")
        raise InputError(f"Cannot write {output}: {reason}. Give --out another place.") from error


def _try_local(path: Path) -> None:
    if path.is_dir():
        raise IsADirectoryError("it is a folder, not a file")
    with suppress(FileNotFoundError):
        path.stat()  # fails on a file in place of a folder, and on a name that is too long
        if not os.access(path, os.W_OK):
            raise PermissionError("it is read-only")
    if not is_stream(path):
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        tempfile.TemporaryFile(dir=folder).close()
