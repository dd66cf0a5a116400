"""Gives a flow the fields of a settings model as its parameters, and so its form in the UI."""

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, create_model

from wec.ensemble.options import Swarm
from wec.settings.presets import PRESETS

# The common parameters, in the form's order. The others follow, under their own names.
_TITLES = {
    "data": "Data files",
    "text": "Text columns",
    "label": "Label column",
    "test": "Test files",
    "name": "Model name",
    "promote": "Promote",
    "out": "Output",
    "preset": "Preset",
    "metric": "Metric",
    "time_limit": "Time limit",
    "id": "Id column",
    "group": "Group column",
    "time": "Time column",
    "weight": "Weight column",
}

# The form fills in any default that it is shown, and that would override the preset's value.
_optional: Any = {
    name: (field.annotation | None, Field(None, description=field.description))  # type: ignore[operator]
    for name, field in Swarm.model_fields.items()
}
_FORM_TYPES: dict[str, Any] = {
    "preset": Literal[tuple(PRESETS)],
    "swarm": create_model("Swarm", **_optional),
}


def takes_fields_of[Function: Callable[..., Any]](
    model: type[BaseModel], *required: str
) -> Callable[[Function], Function]:
    """Prefect then shows a typed form, and `-p preset=paper` overrides one setting alone.

    The rest default to None, so that the preset of each run decides them.
    """

    def parameter(name: str) -> Parameter:
        field = model.model_fields[name]
        kind: Any = list[str] | str if field.annotation == tuple[str, ...] else field.annotation
        kind = _FORM_TYPES.get(name, kind)
        title = _TITLES.get(name) or name.replace("_", " ").capitalize()
        # Prefect replaces a field's own title by its name. Messages use that name, so it stays.
        about = Field(
            description=field.description, json_schema_extra={"title": f"{title} ({name})"}
        )
        if name in required:
            return Parameter(
                name, Parameter.POSITIONAL_OR_KEYWORD, annotation=Annotated[kind, about]
            )
        optional = Annotated[kind | None, about]
        return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=optional)

    def decorate(function: Function) -> Function:
        names = dict.fromkeys([*required, *_TITLES, *model.model_fields])
        parameters = [parameter(name) for name in names if name in model.model_fields]
        function.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        function.__annotations__ = {each.name: each.annotation for each in parameters}
        return function

    return decorate
