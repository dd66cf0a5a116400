"""The settings of one audit."""

from pydantic import Field

from wec.data.destination import writer_for
from wec.settings.run import Run
from wec.training.preflight import check_run


class AuditRun(Run):
    """Those of a training run, so that the two share their support matrix."""

    out: str = Field(min_length=1, description="Where to write the ranked rows.")
    all_rows: bool = Field(False, description="List every row, not just the doubted ones.")
    escape_formulas: bool = Field(True, description="In CSV, put ' before a formula.")

    def check(self, run_file: str | None = None) -> None:
        writer_for(self.out)
        check_run(self, run_file, has_report=False)
