"""Artifacts and models, by address, in a folder or in object storage."""

import errno
import os
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fsspec import AbstractFileSystem

from wec.errors import DamagedArtifactError, InputError, WecError
from wec.store.atomic import atomic_write
from wec.store.bundle import Bundle, pack, unpack
from wec.store.credentials import refuse_credentials
from wec.store.filesystems import is_local, locate, storage_faults
from wec.store.retries import with_retries
from wec.store.sharing import with_shared, without_shared

ARTIFACTS = "artifacts"
MODELS = "models"
NAMES = "names"
DEFAULT_STORE = ".wec"


def default_store() -> str:
    return os.environ.get("WEC_STORE") or DEFAULT_STORE


@dataclass(frozen=True)
class Store:
    root: str  # an absolute path or a URI, so that it means the same on every worker
    patient: bool = True  # whether it waits out a passing fault

    @classmethod
    def at(cls, uri: str | None) -> Store:
        """A store to look into. Nothing is made."""
        uri = uri or default_store()
        refuse_credentials(uri)
        filesystem, path = locate(uri)
        if is_local(filesystem) and Path(path).is_file():
            raise InputError(f"The store {uri} is a file. Give --store a folder.")
        return cls(str(Path(path)) if is_local(filesystem) else uri.rstrip("/"), patient=False)

    @classmethod
    def open(cls, uri: str) -> Store:
        """A store to work in. It is made if need be."""
        store = cls(cls.at(uri).root)
        if store.is_local:
            root = Path(store.root)
            # A folder that already serves another purpose keeps its permissions.
            if not root.exists() or not any(root.iterdir()):
                private_folder(root)
            for folder in (ARTIFACTS, MODELS, NAMES):
                private_folder(root / folder)
        return store

    @property
    def is_local(self) -> bool:
        return "://" not in self.root

    def uri(self, address: str) -> str:
        return f"{self.root}/{address}"

    def has(self, address: str) -> bool:
        try:
            # `exists` would take a network fault for a no.
            self._use(address, lambda filesystem, path: filesystem.info(path))
        except FileNotFoundError:
            return False
        return True

    def write(self, address: str, bundle: Bundle) -> None:
        self.write_bytes(address, pack(bundle))

    def read(self, address: str) -> Bundle:
        """A damaged artifact is removed, so that the next attempt makes it again."""
        try:
            return unpack(self.read_bytes(address))
        except FileNotFoundError as error:
            raise DamagedArtifactError(f"{self.uri(address)} is gone.") from error
        except ValueError as error:
            self.remove(address)
            raise DamagedArtifactError(f"{self.uri(address)} was damaged.") from error

    def share(self, model: Bundle) -> Bundle:
        """Store the parts that models have in common, and return the rest."""

        def keep(path: str, part: Bundle) -> None:
            try:
                self.read(f"{MODELS}/{path}")
            except DamagedArtifactError:
                self.write(f"{MODELS}/{path}", part)

        return without_shared(model, keep)

    def read_whole(self, model: str) -> Bundle:
        """A model with its shared parts."""
        bundle = self.read(model)
        try:
            return with_shared(bundle, lambda path: self.read(f"{MODELS}/{path}"))
        except DamagedArtifactError:
            self.remove(model)  # publishing it again restores the part
            raise

    def read_bytes(self, address: str) -> bytes:
        return self._use(address, lambda filesystem, path: filesystem.cat_file(path))

    def write_bytes(self, address: str, data: bytes) -> None:
        def write(filesystem: AbstractFileSystem, path: str) -> None:
            if self.is_local:
                with atomic_write(path) as file:
                    file.write(data)
            else:
                filesystem.pipe_file(path, data)

        self._use(address, write)

    def create(self, address: str, data: bytes) -> bool:
        """Write unless the address is taken. Of several writers at once, exactly one wins."""
        try:
            if self.is_local:
                draft = f"{address}.{secrets.token_hex(8)}.part"
                self.write_bytes(draft, data)
                try:
                    self._use(address, lambda _, path: os.link(self.uri(draft), path))
                finally:
                    self.remove(draft)
            else:
                self._use(address, lambda fs, path: fs.pipe_file(path, data, mode="create"))
        except OSError as error:
            # Unless an S3 server names the condition that failed, s3fs reports it as EINVAL.
            is_refused = error.errno == errno.EINVAL and self.has(address)
            if is_refused or isinstance(error, FileExistsError):
                return False
            raise
        return True

    def remove(self, address: str) -> None:
        with suppress(FileNotFoundError):
            self._use(address, lambda filesystem, path: filesystem.rm_file(path))

    def below(self, folder: str) -> dict[str, dict[str, Any]]:
        """The address of each file at any depth, with the file system's details of it."""

        def find(filesystem: AbstractFileSystem, path: str) -> dict[str, dict[str, Any]]:
            found = filesystem.find(path, detail=True)
            return {folder + name.removeprefix(path): found[name] for name in found}

        try:
            return self._use(folder, find)
        except FileNotFoundError:
            return {}

    def _use[Result](
        self, address: str, action: Callable[[AbstractFileSystem, str], Result]
    ) -> Result:
        def attempt() -> Result:
            with storage_faults(self.root):
                return action(*locate(self.uri(address)))

        try:
            return with_retries(attempt) if self.patient else attempt()
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise disk_is_full(self.root) from error
            if isinstance(error, PermissionError):
                raise WecError(f"The store {self.root} refuses access: {error}") from error
            raise


def disk_is_full(folder: object) -> WecError:
    return WecError(
        f"No space is left on the disk of {folder}. Free some, as with `wec clean`, and run again."
    )


def private_folder(path: Path) -> Path:
    """A folder that only its owner can enter, and that git ignores."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (ignore := path / ".gitignore").exists():
        path.chmod(0o700)
        ignore.write_text("*\n")
    return path
