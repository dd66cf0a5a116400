"""Reads the tensors that `torch.save` wrote, and runs nothing that the file names.

torch reads its zip format safely, but not the older one: five pickles, then each storage's bytes.
"""

import pickle
from collections import OrderedDict
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple
from zipfile import is_zipfile

import torch
from torch import Tensor

_MAGIC = 0x1950A86A20F9469CFC6C
_TYPES = {
    "HalfStorage": torch.float16,
    "FloatStorage": torch.float32,
    "DoubleStorage": torch.float64,
    "LongStorage": torch.int64,
    "ByteStorage": torch.uint8,
    "BoolStorage": torch.bool,
}


def read_tensors(path: Path) -> dict[str, Any]:
    """Raises `ValueError` if the file is damaged, or holds more than tensors and plain values."""
    with path.open("rb") as file:
        try:
            if is_zipfile(path):
                return dict(torch.load(file, map_location="cpu", weights_only=True))
            return dict(_read_old_format(file, path.stat().st_size))
        except MemoryError:
            raise
        except Exception as error:  # a damaged pickle can raise nearly anything
            raise ValueError(f"{path.name} is damaged, or holds more than tensors.") from error


class _View(NamedTuple):
    """Where a tensor lies. No real tensor exists until the pickles have been read."""

    storage: str
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class _PlainUnpickler(pickle.Unpickler):
    """Imports nothing. The few names that it knows stand for plain containers."""

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file, encoding="utf-8")
        self.types: dict[str, torch.dtype] = {}  # of each storage

    def find_class(self, module: str, name: str) -> Any:
        match module, name:
            case "collections", "OrderedDict":
                return OrderedDict
            case "torch._utils", "_rebuild_tensor" | "_rebuild_tensor_v2":
                return lambda *arguments: _View(*arguments[:4])
            case "torch._utils", "_rebuild_parameter":
                return lambda view, *_: view
            case "torch", _ if name in _TYPES:
                return name
        raise pickle.UnpicklingError(f"{module}.{name} is not allowed")

    def persistent_load(self, saved: Any) -> str:
        match saved:
            case "storage", str(kind), str(key), _, _, None:
                self.types[key] = _TYPES[kind]
                return key
        raise pickle.UnpicklingError("it is not a whole storage")


def _read_old_format(file: BinaryIO, file_size: int) -> Any:
    if _PlainUnpickler(file).load() != _MAGIC:
        raise ValueError("torch did not write it")
    _version, _system = _PlainUnpickler(file).load(), _PlainUnpickler(file).load()
    reader = _PlainUnpickler(file)
    content = reader.load()
    storages: dict[str, Tensor] = {}
    for key in _PlainUnpickler(file).load():
        size = int.from_bytes(file.read(8), "little") * reader.types[key].itemsize
        if size > file_size - file.tell():
            raise EOFError
        storages[key] = torch.frombuffer(bytearray(file.read(size)), dtype=reader.types[key])

    def with_tensors(value: Any) -> Any:
        if isinstance(value, _View):  # `as_strided` checks the bounds
            return storages[value.storage].as_strided(value.shape, value.strides, value.offset)
        if isinstance(value, dict):
            return {name: with_tensors(inner) for name, inner in value.items()}
        return value

    return with_tensors(content)
