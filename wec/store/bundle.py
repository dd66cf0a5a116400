"""JSON plus plain arrays as checksummed safetensors bytes: the form of models and artifacts."""

import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

Arrays = dict[str, np.ndarray]

_INFO = "info.json"
_CHECKSUM = "checksum"
_LONGEST_HEADER = 10**8


@dataclass(frozen=True)
class Bundle:
    info: dict[str, Any] = field(default_factory=dict)
    arrays: Arrays = field(default_factory=dict)


def pack(bundle: Bundle) -> bytes:
    # The JSON is an array, as safetensors limits its header to 100 MB and a corpus is larger.
    info = np.frombuffer(json.dumps(bundle.info).encode(), np.uint8)
    arrays = {name: np.asarray(array, order="C") for name, array in bundle.arrays.items()}
    arrays[_INFO] = info
    return safetensors.numpy.save({**arrays, _CHECKSUM: np.array([_checksum(arrays)], np.uint32)})


def unpack(data: bytes) -> Bundle:
    """Raises ValueError unless `data` is exactly what `pack` wrote."""
    try:
        arrays = safetensors.numpy.load(data)
        if arrays.pop(_CHECKSUM).tolist() != [_checksum(arrays)]:
            raise ValueError("the checksum does not match")
        return Bundle(json.loads(arrays.pop(_INFO).tobytes()), arrays)
    except (SafetensorError, KeyError) as error:
        raise ValueError("the bytes are not a bundle") from error


def is_bundle(read: Callable[[int, int], bytes]) -> bool:
    """Whether `pack` wrote a file, judged by its header. `read` gives a range of its bytes."""
    length = int.from_bytes(read(0, 8), "little")
    header = read(8, 8 + length) if 0 < length < _LONGEST_HEADER else b""
    return all(f'"{name}":{{"dtype"'.encode() in header for name in (_INFO, _CHECKSUM))


def prefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def under(prefix: str, arrays: Arrays) -> Arrays:
    """The inverse of `prefixed`."""
    start = f"{prefix}/"
    return {n.removeprefix(start): a for n, a in arrays.items() if n.startswith(start)}


def _checksum(arrays: Arrays) -> int:
    checksum = 0
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(f"{name}{array.dtype.str}{array.shape}".encode(), checksum)
        checksum = zlib.crc32(array.reshape(-1).view(np.uint8).data, checksum)
    return checksum
