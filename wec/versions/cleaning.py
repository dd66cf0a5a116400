"""What a store can do without."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress

from wec.errors import WecError
from wec.store.bundle import unpack
from wec.store.leases import age, is_in_use
from wec.store.sharing import SHARED, shared_paths
from wec.store.store import ARTIFACTS, MODELS, Store
from wec.versions.history import History, names

# A store may be a folder with other uses, so only files that are named by a digest are ours.
_OURS = re.compile(r"[0-9a-f]{16}")


def unneeded(store: Store, days: float, keep: int | None, unnamed: bool) -> dict[str, int]:
    """Addresses and sizes, in a safe order of removal. Files younger than `days` stay.

    `keep` is how many of each name's newest versions stay, beside the current one; None for all.
    """
    _check_idle(store)
    files = store.below(ARTIFACTS) | store.below(MODELS)
    old = {at for at, details in files.items() if _OURS.search(at) and age(details) >= days * 86400}
    records: dict[str, int] = {}
    needed, dropped = set(), set()
    for history in (History(store, name) for name in names(store)):
        promotion, versions = history.last_promotion(), history.versions()
        for place, version in enumerate(reversed(versions)):
            is_current = promotion and promotion.version == version.number
            is_young = version.model in files and version.model not in old
            if keep is None or place < keep or is_current or is_young:
                needed.add(version.model)
            else:
                dropped.add(version.model)
                records[history.version_address(version.number)] = 0
        needed |= {promotion.model} if promotion else set()
    models = {at for at in files if at.startswith(f"{MODELS}/") and at.endswith(".wec")}
    going = ((models if unnamed else dropped) - needed) & old
    # A model's report and its fingerprints have the same stem.
    stems = {at.partition(".")[0] for at in going}
    found = [at for at in old if at.startswith(f"{ARTIFACTS}/") or at.partition(".")[0] in stems]
    if shared := {at for at in old if at.startswith(f"{MODELS}/{SHARED}/")}:
        found += shared - set(_shared_by(store, models - going))
    return records | {at: files[at]["size"] for at in found}


def remove(store: Store, addresses: list[str]) -> None:
    looked = 0.0
    for address in addresses:
        if time.monotonic() - looked > 0.2:
            _check_idle(store)
            looked = time.monotonic()
        store.remove(address)


def _check_idle(store: Store) -> None:
    if is_in_use(store):
        raise WecError(
            f"A flow is using {store.root}. Clean when it has ended, or two minutes after it "
            "was killed."
        )


def _shared_by(store: Store, models: set[str]) -> Iterator[str]:
    for model in models:
        with suppress(ValueError):  # a damaged model needs nothing
            paths = shared_paths(unpack(store.read_bytes(model))).values()
            yield from (f"{MODELS}/{path}" for path in paths)
