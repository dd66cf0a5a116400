"""Settings whose faults a user reads as one line."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from wec.errors import InputError


class SettingsModel(BaseModel):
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
