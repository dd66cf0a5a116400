"""Artifacts and models, by address, in a folder or in object storage."""

import errno
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from fsspec import AbstractFileSystem

from wec.errors import DamagedArtifactError, InputError, StorageError
from wec.store.atomic import atomic_write
from wec.store.bundle import Bundle, pack, unpack
from wec.store.credentials import refuse_credentials
from wec.store.filesystems import is_local, locate
from wec.store.folders import ARTIFACTS, MODELS, NAMES, make_folders, own_root
from wec.store.retries import ATTEMPTS, FEW_ATTEMPTS
from wec.store.sharing import with_shared, without_shared

__all__ = ["ARTIFACTS", "MODELS", "NAMES", "Store"]

DEFAULT_STORE = ".wec"


def default_store() -> str:
    return os.environ.get("WEC_STORE") or DEFAULT_STORE


@dataclass(frozen=True)
class Store:
    root: str  # an absolute path or a URI, so that it means the same on every worker
    attempts: int = ATTEMPTS  # at each access to remote storage

    @classmethod
    def at(cls, uri: str | None) -> Store:
        """A store to look into. Nothing is made."""
        uri = uri or default_store()
        refuse_credentials(uri)
        filesystem, path = locate(uri)
        if not is_local(filesystem):
            return cls(uri.rstrip("/"), FEW_ATTEMPTS)
        if Path(path).is_file():
            raise InputError(f"The store {uri} is a file. Give --store a folder.")
        return cls(str(own_root(Path(path))))

    @classmethod
    def open(cls, uri: str) -> Store:
        """A store to work in. It is made if need be."""
        store = cls(cls.at(uri).root)
        if store.is_local:
            make_folders(Path(store.root))
        return store

    @property
    def is_local(self) -> bool:
        return "://" not in self.root

    def uri(self, address: str) -> str:
        return f"{self.root}/{address}"

    def has(self, address: str) -> bool:
        try:
            with self._access(address) as (filesystem, path):
                filesystem.info(path)  # `exists` would take a network fault for a no
        except FileNotFoundError:
            return False
        return True

    def write(self, address: str, bundle: Bundle) -> None:
        self.write_bytes(address, pack(bundle))

    def read(self, address: str) -> Bundle:
        """A damaged artifact is removed, so that the next attempt makes it again."""
        try:
            data = self.read_bytes(address)
        except FileNotFoundError as error:
            raise DamagedArtifactError(f"{self.uri(address)} is gone.") from error
        try:
            return unpack(data)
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

    def read_bytes(self, address: str, start: int | None = None, end: int | None = None) -> bytes:
        with self._access(address) as (filesystem, path):
            return filesystem.cat_file(path, start=start, end=end)

    def write_bytes(self, address: str, data: bytes) -> None:
        with self._access(address) as (filesystem, path):
            if self.is_local:
                # A cached result that a power cut spoils fails its checksum, and is made again.
                with atomic_write(path, durable=not address.startswith(ARTIFACTS)) as file:
                    file.write(data)
            else:
                filesystem.pipe_file(path, data)

    def create(self, address: str, data: bytes) -> bool:
        """Write unless the address is taken. Of writers with different data, exactly one wins."""
        try:
            with self._access(address) as (filesystem, path):
                if self.is_local:
                    draft = f"{address}.{secrets.token_hex(8)}.part"
                    self.write_bytes(draft, data)
                    try:
                        os.link(self.uri(draft), path)
                    finally:
                        self.remove(draft)
                else:
                    filesystem.pipe_file(path, data, mode="create")
        except FileExistsError, StorageError:
            # Servers word a refusal in many ways. And if a reply was lost, the next attempt was
            # refused because of the first. So the content decides.
            with suppress(FileNotFoundError):
                return self.read_bytes(address) == data
            raise
        return True

    def remove(self, address: str) -> None:
        with suppress(FileNotFoundError), self._access(address) as (filesystem, path):
            filesystem.rm_file(path)

    def below(self, folder: str) -> dict[str, int]:
        """The address and size of each file, at any depth."""
        with suppress(FileNotFoundError), self._access(folder) as (filesystem, path):
            found = filesystem.find(path, detail=True)
            return {folder + name.removeprefix(path): found[name]["size"] for name in found}
        return {}

    def age(self, address: str) -> float:
        """Seconds since a file was written. If that is unknown it is 0, which spares the file."""
        with (
            suppress(FileNotFoundError, NotImplementedError),
            self._access(address) as (filesystem, path),
        ):
            if written := filesystem.modified(path):
                return time.time() - written.timestamp()
        return 0

    @contextmanager
    def _access(self, address: str) -> Iterator[tuple[AbstractFileSystem, str]]:
        try:
            yield locate(self.uri(address), self.attempts)
        except PermissionError as error:
            raise StorageError(f"The store {self.root} refuses access: {error}") from error
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise disk_is_full(self.root) from error
            raise


def disk_is_full(folder: object) -> StorageError:
    return StorageError(
        f"No space is left on the disk of {folder}. Free some, as with `wec clean`, and run again."
    )
