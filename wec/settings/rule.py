"""What a user asks of the decision rule, when predicting or to be saved with a model."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator

from wec.errors import InputError
from wec.settings.base import SettingsModel
from wec.settings.by_class import by_class, numbered

Shares = Annotated[dict[str, float] | None, BeforeValidator(by_class)]


class RuleOptions(SettingsModel):
    min_precision: float | None = Field(
        None, description="Abstain so that the labelled rows together reach this precision."
    )
    min_class_precision: Shares = Field(
        None,
        description="Abstain so that each class reaches its precision, such as billing: 0.99. "
        "The name * stands for all other classes.",
    )
    min_recall: Shares = Field(
        None, description="Find at least this share of a class's rows, such as security: 0.95."
    )
    min_confidence: float | None = Field(
        None, description="Give no label where the confidence is below this."
    )

    @field_validator("min_precision", "min_class_precision", "min_recall", "min_confidence")
    @classmethod
    def _is_share(cls, value: Any, about: ValidationInfo) -> Any:
        for share in value.values() if isinstance(value, dict) else [value]:
            if share is not None and not 0 < share < 1:
                what = str(about.field_name).removeprefix("min_").replace("_", " ")
                raise InputError(
                    f"The minimum {what} is {share:g}. Give a share above 0 and below 1, "
                    "such as 0.98."
                )
        return value

    @property
    def rule_options(self) -> dict[str, Any]:
        """Those that are set, without what a subclass adds."""
        return self.model_dump(include=set(RuleOptions.model_fields), exclude_none=True)

    def check_classes(self, names: Sequence[str]) -> None:
        numbered(self.min_class_precision, names)
        numbered(self.min_recall, names)
