"""What a store can do without."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from wec.errors import WecError
from wec.store.bundle import is_bundle, unpack
from wec.store.leases import is_lease, live_lease
from wec.store.sharing import SHARED, shared_paths
from wec.store.store import ARTIFACTS, MODELS, Store
from wec.versions.history import History, names

# A store may be a folder with other uses. What is removed has one of these names and our content.
_ARTIFACT = re.compile(rf"{ARTIFACTS}/\w+/([0-9a-f]{{32}}|\.[0-9a-f]{{16}}\.part)")
_MODEL = re.compile(rf"{MODELS}/[0-9a-f]{{32}}\.wec")
_SHARED = re.compile(rf"{MODELS}/{SHARED}/[0-9a-f]{{64}}")
_BESIDE_A_MODEL = (".seen", ".report.html")


def unneeded(store: Store, days: float, keep: int | None, unnamed: bool) -> dict[str, int]:
    """Addresses and sizes, in a safe order of removal. Files younger than `days` stay.

    `keep` is how many of each name's newest versions stay, beside the current one; None for all.
    """
    _check_idle(store)
    files = store.below(ARTIFACTS) | store.below(MODELS)

    def is_old(address: str) -> bool:
        return not days or store.age(address) >= days * 86400

    def removable(pattern: re.Pattern[str]) -> set[str]:
        named = [at for at, size in files.items() if size and pattern.fullmatch(at)]
        return {at for at in named if is_old(at) and _is_ours(store, at)}

    records: dict[str, int] = {}
    needed, dropped = set(), set()
    for history in (History(store, name) for name in names(store)):
        promotion, versions = history.last_promotion(), history.versions()
        for place, version in enumerate(reversed(versions)):
            is_current = promotion and promotion.version == version.number
            is_young = version.model in files and not is_old(version.model)
            if keep is None or place < keep or is_current or is_young:
                needed.add(version.model)
            else:
                dropped.add(version.model)
                records[history.version_address(version.number)] = 0
        needed |= {promotion.model} if promotion else set()
    going = ((dropped & files.keys()) | (removable(_MODEL) if unnamed else set())) - needed
    beside = {at.removesuffix(".wec") + ending for at in going for ending in _BESIDE_A_MODEL}
    found = [*removable(_ARTIFACT), *filter(is_old, beside & files.keys()), *going]
    if shared := removable(_SHARED):
        staying = {at for at in files if at.startswith(f"{MODELS}/") and at.endswith(".wec")}
        found += shared - set(_shared_by(store, staying - going))
    return records | {at: files[at] for at in found}


def remove(store: Store, addresses: list[str]) -> None:
    looked = 0.0
    for address in addresses:
        if time.monotonic() - looked > 0.2:
            _check_idle(store)
            looked = time.monotonic()
        store.remove(address)


def _is_ours(store: Store, address: str) -> bool:
    with suppress(FileNotFoundError):
        return is_lease(store, address) or is_bundle(partial(store.read_bytes, address))
    return False


def _check_idle(store: Store) -> None:
    if note := live_lease(store):
        raise WecError(
            f"A flow is using {store.root}. Clean when it has ended. If it was killed, wait two "
            f"minutes or delete {store.uri(note)}."
        )


def _shared_by(store: Store, models: set[str]) -> Iterator[str]:
    for model in models:
        data = store.read_bytes(model)
        with suppress(ValueError):  # a damaged model needs nothing
            paths = shared_paths(unpack(data)).values()
            yield from (f"{MODELS}/{path}" for path in paths)
