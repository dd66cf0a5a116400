"""Stored models keep one copy of a pretrained encoder's weights between them."""

import hashlib
from collections import Counter
from collections.abc import Callable

from wec.store.bundle import Bundle, pack

SHARED = "shared"  # a folder beside the models, and the key under which a model lists its parts

_LARGE_REPRESENTATION = 16 * 2**20  # bytes; any other model stays one whole file
_LARGE_ARRAY = 2**16


def without_shared(model: Bundle, keep: Callable[[str, Bundle], None]) -> Bundle:
    """Hands each large array to `keep`, with a path that its content decides."""
    owners = {
        name: name.split("/")[1] for name in model.arrays if name.startswith("representations/")
    }
    sizes: Counter[str] = Counter()
    for name, owner in owners.items():
        sizes[owner] += model.arrays[name].nbytes
    paths = {}
    for name, owner in owners.items():
        if sizes[owner] >= _LARGE_REPRESENTATION and model.arrays[name].nbytes >= _LARGE_ARRAY:
            part = Bundle(arrays={"array": model.arrays[name]})
            paths[name] = hashlib.sha256(pack(part)).hexdigest()
            keep(f"{SHARED}/{paths[name]}", part)
    if not paths:
        return model
    own = {name: array for name, array in model.arrays.items() if name not in paths}
    return Bundle({**model.info, SHARED: paths}, own)


def shared_paths(model: Bundle) -> dict[str, str]:
    """By array name, and relative to the model's folder."""
    digests = model.info.get(SHARED, {})
    if not all(digest.isalnum() for digest in digests.values()):
        raise ValueError("a shared array's name is not a digest")
    return {name: f"{SHARED}/{digest}" for name, digest in digests.items()}


def with_shared(model: Bundle, fetch: Callable[[str], Bundle]) -> Bundle:
    """The inverse of `without_shared`."""
    shared = {name: fetch(path).arrays["array"] for name, path in shared_paths(model).items()}
    return Bundle({k: v for k, v in model.info.items() if k != SHARED}, model.arrays | shared)
