"""The settings of one training run."""

import os

from pydantic import Field, field_validator

from wec.data.options import Reading
from wec.settings import Settings
from wec.store import default_store


class Run(Settings, Reading):
    """One training run: the method, the files and where the work happens."""

    data: tuple[str, ...] = Field(min_length=1, description="Training files, folders or globs.")
    test: tuple[str, ...] = Field((), description="Labelled files to score the model on.")
    out: str | None = Field(None, description="Where to write a copy of the model.")
    store: str = Field(
        default_factory=default_store,
        min_length=1,
        description="Folder or URI for artifacts and models. Default: WEC_STORE, or .wec.",
    )
    cluster: str | None = Field(None, description="Address of a Dask scheduler.")

    @field_validator("data", "test", "text", mode="before")
    @classmethod
    def _one_or_many(cls, value: object) -> object:
        return (str(value),) if isinstance(value, str | int | os.PathLike) else value

    @property
    def reading(self) -> Reading:
        return Reading(**{name: getattr(self, name) for name in Reading.model_fields})
