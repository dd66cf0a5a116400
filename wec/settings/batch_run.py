"""The settings of one run of batch scoring."""

from pydantic import Field

from wec.data.destination import check_replaceable, writer_for
from wec.data.limits import MAX_STREAMED_BYTES
from wec.data.options import Reading
from wec.data.sources import files_of, find_sources
from wec.settings.run import Places, Several


class BatchRun(Places):
    """One run of batch scoring."""

    model: str = Field(description="A model file, NAME or NAME@VERSION.")
    data: Several = Field(min_length=1, description="Files, folders, prefixes or globs to label.")
    out: str = Field(description="The labelled file. {date} stands for the run's day, in UTC.")
    text: Several = Field((), description="Text columns. Found if left empty.")
    encoding: str | None = Field(None, description="Text encoding. Detected if left empty.")
    shard_rows: int = Field(20_000, ge=1, description="Most rows that one task labels.")

    @property
    def reading(self) -> Reading:
        return Reading(text=self.text, encoding=self.encoding)

    def check(self, model_uri: str) -> None:
        """What can be refused before any work."""
        writer_for(self.out)
        inputs = files_of(find_sources(self.data, MAX_STREAMED_BYTES))
        check_replaceable(self.out, inputs, [model_uri])
