"""The settings of the method. Flags, run files, flow parameters and the estimator feed them."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, Self

from pydantic import Field, ValidationError, field_validator, model_validator

from wec.ensemble.options import Search
from wec.errors import InputError
from wec.members import Member
from wec.presets import PRESETS

DEFAULT_PRESET = "fast"


class Settings(Search):
    """The method. Whatever is left out, or None, comes from the preset."""

    preset: str = Field(DEFAULT_PRESET, description=f"One of {', '.join(PRESETS)}.")
    members: tuple[str, ...] = Field(min_length=1, description="Members, such as svm:words.")
    folds: int = Field(ge=2, le=100, description="Folds of the support matrix.")
    seed: int = Field(0, ge=0, lt=2**32, description="Seed of the folds, learners and swarm.")

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """Validate, with one line on the first fault."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            name = ".".join(map(str, fault["loc"]))
            if fault["type"] == "value_error":
                raise InputError(str(fault["ctx"]["error"])) from None
            if fault["type"] == "missing":
                raise InputError(f"The setting {name!r} is missing.") from None
            if fault["type"] == "extra_forbidden":
                near = get_close_matches(name, cls.model_fields, 1)
                hint = f" Did you mean {near[0]!r}?" if near else ""
                raise InputError(f"Unknown setting {name!r}.{hint}") from None
            raise InputError(f"Bad setting {name} = {fault['input']!r}: {fault['msg']}.") from None

    @model_validator(mode="before")
    @classmethod
    def _fill_from_preset(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        given = {name: value for name, value in values.items() if value is not None}
        name = str(given.get("preset", DEFAULT_PRESET))
        if name not in PRESETS:
            raise InputError(f"Unknown preset {name!r}. Choose from {', '.join(PRESETS)}.")
        if isinstance(given.get("swarm"), Mapping):
            given["swarm"] = {**PRESETS[name].get("swarm", {}), **given["swarm"]}
        return PRESETS[name] | given

    @field_validator("members", mode="before")
    @classmethod
    def _split_at_commas(cls, names: object) -> object:
        return names.replace(",", " ").split() if isinstance(names, str) else names

    @field_validator("members")
    @classmethod
    def _each_known_and_once(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(str(Member.named(name.strip())) for name in names))

    @property
    def search(self) -> Search:
        return Search(**{name: getattr(self, name) for name in Search.model_fields})

    @property
    def method(self) -> dict[str, Any]:
        """These settings alone, as JSON, without what a subclass adds."""
        return self.model_dump(mode="json", include=set(Settings.model_fields))
