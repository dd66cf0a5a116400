"""fastai's pretrained language model: an address, a .tgz file or its unpacked folder."""

import hashlib
import os
import pickletools
import shutil
import tarfile
import zlib
from fnmatch import fnmatch
from http.client import HTTPException
from pathlib import Path
from urllib.error import URLError
from urllib.request import urlopen

from wec.errors import InputError, WecError
from wec.store.atomic import atomic_write
from wec.store.filesystems import user_cache

_PATTERNS = ("[!.]*.pth", "[!.]*.pkl")  # the weights and the tokens
_STRINGS = {"UNICODE", "SHORT_BINUNICODE", "BINUNICODE", "BINUNICODE8"}
_REMEMBER = {"PUT", "BINPUT", "LONG_BINPUT", "MEMOIZE"}
_RECALL = {"GET", "BINGET", "LONG_BINGET"}
_LIST = {"PROTO", "FRAME", "EMPTY_LIST", "LIST", "MARK", "APPEND", "APPENDS", "STOP"}


def files(source: str) -> list[Path]:
    """The file of weights and the file of tokens. An archive is unpacked into the user's cache."""
    path = Path(source).expanduser()
    if source.startswith(("http://", "https://")):
        path = _cached(source)
        if not _find(path):
            _download(source, path)
    elif path.is_file():
        packed = path
        path = _cached(f"{packed.resolve()} {packed.stat().st_size} {packed.stat().st_mtime_ns}")
        if not _find(path):
            _unpack(packed, path, source)
    if found := _find(path):
        return found
    raise InputError(
        f"{source} does not hold a language model: one .pth file of weights and one .pkl of tokens."
    )


def read_tokens(path: Path) -> list[str]:
    """Reads a pickled list of strings without unpickling: any other instruction is refused."""
    tokens: list[str] = []
    memo: dict[object, str | None] = {}
    last = None
    try:
        for operation, value, _ in pickletools.genops(path.read_bytes()):
            if operation.name in _STRINGS | _RECALL:
                last = str(value) if operation.name in _STRINGS else memo.get(value)
                if last is None:
                    raise ValueError("a list in a list")
                tokens.append(last)
            elif operation.name in _REMEMBER:
                memo[len(memo) if value is None else value] = last
            elif operation.name not in _LIST or (operation.name.endswith("LIST") and memo):
                raise ValueError(f"it holds the instruction {operation.name}")
    except ValueError as error:
        raise InputError(f"{path} is not a plain list of strings: {error}.") from error
    return tokens


def _cached(key: str) -> Path:
    return user_cache() / "ulmfit" / hashlib.sha256(key.encode()).hexdigest()[:16]


def _find(folder: Path) -> list[Path]:
    found = [[*folder.glob(pattern), *folder.glob(f"*/{pattern}")] for pattern in _PATTERNS]
    return [paths[0] for paths in found] if all(len(paths) == 1 for paths in found) else []


def _download(address: str, folder: Path) -> None:
    packed = folder / f"{os.getpid()}.tgz"
    try:
        with urlopen(address, timeout=30) as answer, atomic_write(str(packed)) as file:
            shutil.copyfileobj(answer, file)
        _unpack(packed, folder, address)
    except (URLError, HTTPException, ConnectionError, TimeoutError) as error:
        raise WecError(
            f"Cannot download ULMFiT's language model from {address} ({error}). Set the option "
            "lm.archive to a copy of it, or lm.pretrained to false to learn from your texts alone."
        ) from error
    finally:
        packed.unlink(missing_ok=True)


def _unpack(packed: Path, folder: Path, source: str) -> None:
    """The two files get names of our own, so that no name in the archive decides a path."""
    try:
        with tarfile.open(packed) as tar:
            for entry in tar:
                name = Path(entry.name)
                wanted = entry.isfile() and any(fnmatch(name.name, each) for each in _PATTERNS)
                if wanted and (content := tar.extractfile(entry)):
                    with atomic_write(str(folder / f"model{name.suffix}")) as file:
                        shutil.copyfileobj(content, file)
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise InputError(f"{source} is not a whole .tgz archive.") from error
