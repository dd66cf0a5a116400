"""The settings of one run of batch scoring."""

from collections.abc import Callable
from datetime import UTC, datetime

from pydantic import Field

from wec.data.destination import write_beside_earlier, writer_for
from wec.data.options import Reading
from wec.data.output_checks import check_output, input_files
from wec.settings.rule import RuleOptions
from wec.settings.run import Places, Several


class BatchRun(Places, RuleOptions):
    """One run of batch scoring."""

    model: str = Field(description="A model file, NAME or NAME@VERSION.")
    data: Several = Field(min_length=1, description="Files, folders, prefixes or globs to label.")
    out: str = Field(description="The labelled file. {date} stands for the run's day, in UTC.")
    text: Several = Field(
        (), description="The columns that hold the text. If left empty, they are found."
    )
    encoding: str | None = Field(
        None, description="The files' encoding, such as cp1252. If left empty, it is found."
    )
    saved_rule: bool = Field(
        True, description="Apply the decision rule that was saved with the model, if it has one."
    )
    scores: bool = Field(False, description="Add the familiarity and every class's probability.")
    shard_rows: int = Field(20_000, ge=1, description="Most rows that one task labels.")

    @property
    def reading(self) -> Reading:
        return Reading(text=self.text, encoding=self.encoding)

    def check(self, model_uri: str) -> str:
        """Refuse what can be refused before any work. Returns `out` with today's date filled in."""
        out = self.out.replace("{date}", f"{datetime.now(UTC):%Y-%m-%d}")
        writer_for(out)
        check_output(out, [*input_files(self.data), model_uri, self.store])
        return out

    def write(self, out: str, write: Callable[[str], list[str]]) -> tuple[str, list[str]]:
        """Have `write` make the file and give its notes. A dated file never replaces another."""
        if "{date}" not in self.out:
            return out, write(out)
        name, notes = write_beside_earlier(out, write)
        if name != out:
            notes.append(f"{out} holds earlier results and was kept. These are in {name}.")
        return name, notes
