"""From the support matrix to weights and to held-out predictions."""

from typing import Any

from flows.fitting import Fitting
from flows.runtime.runner import Job, Runner
from tasks.search import search_weights, validate
from wec.settings.run import Run


def start_search(runner: Runner, run: Run, fitting: Fitting) -> Job:
    return runner.start(search_weights, "search weights", **_inputs(run, fitting))


def start_validation(runner: Runner, run: Run, fitting: Fitting, classes: list[str]) -> Job:
    names: dict[str, Any] = {"members": list(fitting.fitted), "classes": classes}
    inputs = _inputs(run, fitting) | names
    return runner.start(validate, "validate", by_time=fitting.by_time, **inputs)


def _inputs(run: Run, fitting: Fitting) -> dict[str, Any]:
    return {"support": fitting.support, "settings": run.search.model_dump(), "seed": run.seed}
