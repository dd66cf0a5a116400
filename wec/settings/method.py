"""The settings of the method. Flags, run files, flow parameters and the estimator feed them."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator

from wec.ensemble.members import Member
from wec.ensemble.options import Search
from wec.errors import InputError
from wec.settings.by_class import OTHERS, by_class, numbered
from wec.settings.presets import PRESETS
from wec.settings.rule import RuleOptions
from wec.target.target import Target

DEFAULT_PRESET = "fast"
_SECONDS = {"h": 3600, "m": 60, "s": 1}


def split_at_commas(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


class Settings(RuleOptions, Search):
    """The method. Whatever is left out, or None, comes from the preset."""

    preset: str = Field(
        DEFAULT_PRESET,
        description="The preset fills in whatever is left empty. The default is fast.",
    )
    members: tuple[str, ...] = Field(
        min_length=1, description="Members to use in place of the preset's, such as svm:words."
    )
    folds: int = Field(ge=2, le=100, description="The number of folds, in place of the preset's.")
    seed: int = Field(
        0, ge=0, lt=2**32, description="The seed of all random choices. The default is 0."
    )
    time_limit: float | str | None = Field(
        None, description="Members that would not finish in this time, such as 10m, are skipped."
    )
    class_weight: Literal["balanced"] | dict[str, float] | None = Field(
        None,
        description="How much each class's rows count, such as security: 5. "
        "With balanced, all classes count alike.",
    )
    keep_boilerplate: bool = Field(
        False, description="Read disclaimers, greetings and signatures too, as the paper does."
    )
    other: str | None = Field(
        None, description='The class that means "none of these". Unfamiliar texts get it too.'
    )
    options: dict[str, dict[str, Any]] = Field(
        {},
        description="Settings of learners and representations by name, such as bert: {epochs: 2}.",
    )

    @model_validator(mode="before")
    @classmethod
    def _fill_from_preset(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        given = {name: value for name, value in values.items() if value is not None}
        name = str(given.get("preset", DEFAULT_PRESET))
        if name not in PRESETS:
            raise InputError(f"Unknown preset {name!r}. Choose from {', '.join(PRESETS)}.")
        if isinstance(given.get("swarm"), Mapping):
            own = {key: value for key, value in given["swarm"].items() if value is not None}
            given["swarm"] = {**PRESETS[name].get("swarm", {}), **own}
        return {**PRESETS[name], **given}

    @field_validator("members", mode="before")
    @classmethod
    def _split_at_commas(cls, names: object) -> object:
        return split_at_commas(names)

    @field_validator("members")
    @classmethod
    def _each_known_and_once(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(str(Member.named(name.strip())) for name in names))

    @field_validator("other", mode="before")
    @classmethod
    def _by_name(cls, label: object) -> str:
        return str(label)

    @field_validator("time_limit", mode="before")
    @classmethod
    def _in_seconds(cls, limit: object) -> float:
        number, text = r"\d+(?:\.\d+)?", str(limit).lower().replace(" ", "")
        if re.fullmatch(rf"(?:{number}(?:h|min|m|s))+|{number}", text):
            parts = re.findall(rf"({number})([hms]?)", text)
            if seconds := sum(float(amount) * _SECONDS[unit or "s"] for amount, unit in parts):
                return seconds
        raise InputError(f"Bad time limit {limit!r}. Write a time such as 90s, 10m or 1h30m.")

    @field_validator("class_weight", mode="before")
    @classmethod
    def _positive_weights(cls, given: object) -> object:
        if isinstance(given, str | list | tuple) and "".join(map(str, given)) == "balanced":
            return "balanced"
        weights = by_class(given)
        for name, weight in (weights or {}).items():
            if not 0 < weight < math.inf:
                raise InputError(f"The weight of {name!r} is {weight:g}. Give a number above 0.")
        return weights

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        for name, given in self.options.items():
            # Typed, so that "3" in a run file and 3 in Python are one setting.
            self.options[name] = _typed_options(name, given, self.members)
        return self

    def class_weights(self, target: Target) -> list[float] | Literal["balanced"]:
        if self.class_weight == "balanced":
            return "balanced"
        named = numbered(self.class_weight, target.class_names)
        usual = (self.class_weight or {}).get(OTHERS, 1.0)
        return [named.get(number, usual) for number in range(len(target.classes))]

    @property
    def search(self) -> Search:
        return Search(**{name: getattr(self, name) for name in Search.model_fields})

    @property
    def method(self) -> dict[str, Any]:
        """These settings alone, as JSON, without what a subclass adds."""
        return self.model_dump(mode="json", include=set(Settings.model_fields))


def _typed_options(name: str, given: dict[str, Any], members: Sequence[str]) -> dict[str, Any]:
    owners = [m for m in map(Member.named, members) if name in (m.learner, m.representation)]
    if not owners:
        raise InputError(f"There are options for {name!r}, which no member of this run uses.")
    default = owners[0].parts[name]
    if not isinstance(default, BaseModel):
        raise InputError(f"{name!r} takes no options.")
    try:
        return default.model_validate(default.model_dump() | given).model_dump(include=set(given))
    except ValidationError as error:
        fault = error.errors()[0]
        option = f"{name}.{fault['loc'][0]}"
        if fault["type"] == "extra_forbidden":
            known = ", ".join(type(default).model_fields)
            raise InputError(f"Unknown option {option}. Choose from {known}.") from None
        raise InputError(f"Bad option {option} = {fault['input']!r}: {fault['msg']}.") from None
