"""The settings of one run."""

import os
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, field_validator, model_validator

from wec.data.options import Reading
from wec.settings.base import SettingsModel
from wec.settings.method import Settings
from wec.store.credentials import refuse_credentials
from wec.store.names import split_reference
from wec.store.store import default_store


def _one_or_many(value: object) -> object:
    return (str(value),) if isinstance(value, str | int | os.PathLike) else value


Several = Annotated[tuple[str, ...], BeforeValidator(_one_or_many)]


class Places(SettingsModel):
    """Where the work happens."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    store: str = Field(
        default_factory=default_store,
        min_length=1,
        description="Where the cache and the models are. The default is WEC_STORE, or .wec.",
    )
    cluster: str | None = Field(
        default_factory=lambda: os.environ.get("WEC_CLUSTER") or None,
        description="A Dask scheduler's address. The default is WEC_CLUSTER, or this machine.",
    )

    @model_validator(mode="before")
    @classmethod
    def _without_credentials(cls, values: dict[str, Any]) -> dict[str, Any]:
        for value in values.values():
            for each in value if isinstance(value, list | tuple) else [value]:
                refuse_credentials(str(each))
        return {name: value for name, value in values.items() if value is not None}


class Run(Places, Settings, Reading):
    """One training run: the method, the files and where the work happens."""

    data: Several = Field(
        min_length=1, description="The labelled files, folders or globs to train on."
    )
    test: Several = Field((), description="Labelled files to score the model on.")
    out: str | None = Field(None, description="Where to write a copy of the model.")
    name: str | None = Field(None, description="Keep the model as a version of this name.")
    promote: bool | None = Field(
        None,
        description="Whether the version becomes current if it passes the checks. "
        "By default it does, unless this run changes other parameters.",
    )
    min_evidence: int = Field(
        50, ge=1, description="The fewest rows on which to compare a version with the current one."
    )
    promotion_margin: float = Field(
        0.03,
        gt=0,
        le=1,
        description="A version must be shown to score less than this much below the current one. "
        "0.03 is 3 points.",
    )

    _text_columns = field_validator("text", mode="before")(_one_or_many)

    @field_validator("name")
    @classmethod
    def _plain_name(cls, name: str | None) -> str | None:
        if name is not None and split_reference(name) != (name, None):
            raise ValueError(
                f"{name!r} cannot be a model's name. Use up to 100 letters, digits, dots, dashes "
                "and underscores, and do not end in .wec."
            )
        return name

    @property
    def reading(self) -> Reading:
        return Reading(**{name: getattr(self, name) for name in Reading.model_fields})


def changed(given: dict[str, Any], usual: dict[str, Any]) -> list[str]:
    """The parameters in which a run departs from its usual ones, and that bear on its model."""
    harmless = {"out", "name", "promote", *Places.model_fields}
    return sorted(
        name
        for name in {*given, *usual} - harmless
        if _one_or_list(given.get(name)) != _one_or_list(usual.get(name))
    )


def _one_or_list(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [str(each) for each in value]
    if value is None or isinstance(value, dict):
        return {name: own for name, own in (value or {}).items() if own is not None} or []
    return [str(value)]
