"""Artifacts and models, by address, in a folder or in object storage."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from wec.bundle import Bundle, pack, unpack
from wec.data.atomic import atomic_write
from wec.data.storage import is_local, locate, storage_faults
from wec.errors import DamagedArtifactError, InputError

ARTIFACTS = "artifacts"
MODELS = "models"
DEFAULT_STORE = ".wec"


def default_store() -> str:
    return os.environ.get("WEC_STORE") or DEFAULT_STORE


@dataclass(frozen=True)
class Store:
    root: str  # an absolute path or a URI, so that it means the same on every worker

    @classmethod
    def open(cls, uri: str) -> "Store":
        """Make the store if need be."""
        filesystem, path = locate(uri)
        if not is_local(filesystem):
            return cls(uri.rstrip("/"))
        root = Path(path)
        if root.is_file():
            raise InputError(f"The store {uri} is a file. Give --store a folder.")
        # A folder that already serves another purpose keeps its permissions.
        if not root.exists() or not any(root.iterdir()):
            private_folder(root)
        private_folder(root / ARTIFACTS)
        private_folder(root / MODELS)
        return cls(str(root))

    @property
    def is_local(self) -> bool:
        return "://" not in self.root

    def uri(self, address: str) -> str:
        return f"{self.root}/{address}"

    def has(self, address: str) -> bool:
        filesystem, path = locate(self.uri(address))
        try:
            with storage_faults(self.root):
                filesystem.info(path)  # `exists` would take a network fault for a no
        except FileNotFoundError:
            return False
        return True

    def write(self, address: str, bundle: Bundle) -> None:
        with atomic_write(self.uri(address)) as file:
            file.write(pack(bundle))

    def read(self, address: str) -> Bundle:
        """A damaged artifact is removed, so that the next attempt makes it again."""
        filesystem, path = locate(self.uri(address))
        with storage_faults(self.root):
            try:
                return unpack(filesystem.cat_file(path))
            except FileNotFoundError as error:
                raise DamagedArtifactError(f"{self.uri(address)} is gone.") from error
            except ValueError as error:
                with suppress(FileNotFoundError):
                    filesystem.rm_file(path)
                raise DamagedArtifactError(f"{self.uri(address)} was damaged.") from error


def private_folder(path: Path) -> Path:
    """A folder that only its owner can enter, and that git ignores."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (ignore := path / ".gitignore").exists():
        path.chmod(0o700)
        ignore.write_text("*\n")
    return path
