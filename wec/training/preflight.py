"""Checks that cost little, made before a run starts anything."""

from pathlib import Path

from wec.data.output_checks import check_output, input_files
from wec.settings.run import Run
from wec.store.atomic import is_stream
from wec.training.planning import plan_members


def report_beside(model: str) -> str | None:
    """Where the report of a model file goes. A pipe or a device gets none."""
    is_file = "://" in model or not is_stream(Path(model).expanduser())
    return model.removesuffix(".wec") + ".report.html" if is_file else None


def check_run(run: Run, run_file: str | None = None, has_report: bool = True) -> None:
    inputs = [*input_files([*run.data, *run.test], run.label_map), run_file, run.store]
    for output in filter(
        None, [run.out, report_beside(run.out) if run.out and has_report else None]
    ):
        check_output(output, inputs)
    members, _ = plan_members(run)  # fails without the deep extra, or on a wrong model name
    for member in members:
        member.check_savable()
