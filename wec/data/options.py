"""What a user can say about how a file is read."""

from pydantic import BaseModel, ConfigDict, Field


class Reading(BaseModel):
    """Columns go by name, in any letter case, or by position from 1."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    text: tuple[str, ...] = Field((), description="Text columns. Found if left empty.")
    label: str | None = Field(None, description="Label column. Found if left empty.")
    id: str | None = Field(None, description="Id column. The last row of each id wins.")
    group: str | None = Field(None, description="Column whose groups each stay in one fold.")
    time: str | None = Field(None, description="Time column. The newest rows are scored.")
    encoding: str | None = Field(None, description="Text encoding. Detected if left empty.")
    label_map: str | None = Field(None, description="File that renames or retires classes.")
