"""One name's versions and promotions, as numbered JSON files that are written once.

Creating the next number succeeds for one writer alone, so no lock is needed, even on S3.
"""

import json
import re
import secrets
from dataclasses import asdict, dataclass, field, fields, replace
from datetime import UTC, date, datetime
from typing import Any

from wec.errors import InputError, ModelFileError, WecError
from wec.store.store import NAMES, Store

_NUMBERED = re.compile(rf"{NAMES}/[^/]+/(?:versions|promotions)/([0-9]+)\.json")


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass(frozen=True)
class Version:
    model: str  # its address in the store
    data_digest: str
    rows: int
    classes: list[str]
    settings: dict[str, Any]
    libraries: dict[str, str]
    validation: dict[str, float]
    test: dict[str, float] | None
    number: int = 0
    created: str = field(default_factory=_now)

    @property
    def day(self) -> date:
        return datetime.fromisoformat(self.created).date()


@dataclass(frozen=True)
class Promotion:
    number: int
    version: int
    model: str
    rollback: bool  # if so, runs promote nothing until a person does
    created: str = field(default_factory=_now)


_FOLDERS = {Version: "versions", Promotion: "promotions"}


def names(store: Store) -> list[str]:
    return sorted({found.split("/")[1] for found in store.below(NAMES) if _NUMBERED.match(found)})


@dataclass(frozen=True)
class History:
    store: Store
    name: str

    def numbers(self) -> list[int]:
        return self._numbers(Version)

    def versions(self) -> list[Version]:
        return [self.version(number) for number in self.numbers()]

    def version(self, number: int) -> Version:
        try:
            return self._read(Version, number)
        except FileNotFoundError:
            raise ModelFileError(
                f"{self.name} has no version {number}. See `wec models list {self.name}`."
            ) from None

    def version_address(self, number: int) -> str:
        return self._address(Version, number)

    def add(self, version: Version) -> Version:
        """Number a new version. A model that is a version already stays that version."""
        while True:
            known = self.versions()
            if same := [each for each in known if each.model == version.model]:
                return same[0]
            numbered = replace(version, number=known[-1].number + 1 if known else 1)
            if self._create(numbered):
                return numbered

    def last_promotion(self) -> Promotion | None:
        numbers = self._numbers(Promotion)
        return self._read(Promotion, numbers[-1]) if numbers else None

    def promotions(self) -> list[Promotion]:
        return [self._read(Promotion, number) for number in self._numbers(Promotion)]

    def promote(self, version: Version, after: Promotion | None, rollback: bool = False) -> bool:
        """Make `version` current, unless `after` is no longer the last promotion."""
        number = after.number + 1 if after else 1
        return self._create(Promotion(number, version.number, version.model, rollback))

    def previous(self) -> Version:
        """The version that was current before this one. Each rollback goes one further back."""
        trail: list[int] = []
        for promotion in self.promotions():
            if promotion.version in trail:
                del trail[trail.index(promotion.version) :]
            trail.append(promotion.version)
        kept = set(self.numbers())
        if earlier := [number for number in trail[:-1] if number in kept]:
            return self.version(earlier[-1])
        raise InputError(f"{self.name} has no earlier promoted version to go back to.")

    def _address(self, kind: type[Version | Promotion], number: int) -> str:
        return f"{NAMES}/{self.name}/{_FOLDERS[kind]}/{number}.json"

    def _numbers(self, kind: type[Version | Promotion]) -> list[int]:
        found = self.store.below(f"{NAMES}/{self.name}/{_FOLDERS[kind]}")
        return sorted(int(match[1]) for match in map(_NUMBERED.fullmatch, found) if match)

    def _read[Record: (Version, Promotion)](self, kind: type[Record], number: int) -> Record:
        address = self._address(kind, number)
        data = self.store.read_bytes(address)
        try:
            values = json.loads(data)
            return kind(**{each.name: values[each.name] for each in fields(kind)})
        except (ValueError, KeyError, TypeError) as error:
            raise WecError(
                f"{self.store.uri(address)} is damaged. Restore or delete it."
            ) from error

    def _create(self, record: Version | Promotion) -> bool:
        # The token tells this writer's record from an equal one, should a reply be lost.
        data = json.dumps(asdict(record) | {"token": secrets.token_hex(8)}, indent=2).encode()
        return self.store.create(self._address(type(record), record.number), data)
