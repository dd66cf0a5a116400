"""Gives a flow the fields of a settings model as its parameters."""

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from wec.settings.presets import PRESETS


def takes_fields_of[Function: Callable[..., Any]](
    model: type[BaseModel], *required: str
) -> Callable[[Function], Function]:
    """Prefect then shows a typed form, and `-p preset=paper` overrides one setting alone.

    The rest default to None, so that the preset of each run decides them.
    """

    def decorate(function: Function) -> Function:
        parameters = []
        for name in dict.fromkeys([*required, *reversed(model.model_fields)]):
            field = model.model_fields[name]
            kind: Any = field.annotation
            if kind == tuple[str, ...]:
                kind = list[str] | str
            elif name == "preset":
                kind = Literal[tuple(PRESETS)]
            kind = kind if name in required else kind | None
            parameters.append(
                Parameter(
                    name,
                    Parameter.POSITIONAL_OR_KEYWORD if name in required else Parameter.KEYWORD_ONLY,
                    default=Parameter.empty if name in required else None,
                    annotation=Annotated[kind, Field(description=field.description)],
                )
            )
        function.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        function.__annotations__ = {each.name: each.annotation for each in parameters}
        return function

    return decorate
