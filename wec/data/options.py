"""What a user can say about how a file is read."""

from pydantic import BaseModel, ConfigDict, Field


class Reading(BaseModel):
    """Columns go by name, in any letter case, or by position from 1."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    text: tuple[str, ...] = Field(
        (), description="The columns that hold the text. If left empty, they are found."
    )
    label: str | None = Field(
        None, description="The column that holds the label. If left empty, it is found."
    )
    id: str | None = Field(None, description="Only the last row of each id in this column is kept.")
    group: str | None = Field(
        None, description="Rows with the same value in this column stay in one fold."
    )
    time: str | None = Field(
        None, description="This column orders the rows, and only the newest are scored."
    )
    weight: str | None = Field(
        None, description="This column says how much each row counts. A 0 leaves the row out."
    )
    encoding: str | None = Field(
        None, description="The files' encoding, such as cp1252. If left empty, it is found."
    )
    label_map: str | None = Field(
        None, description="A table that renames, merges or retires classes."
    )
