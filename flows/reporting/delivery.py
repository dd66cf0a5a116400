"""What a finished training run leaves for people: files, and artifacts in the Prefect UI."""

from datetime import date
from typing import Any

from flows.reporting import artifacts
from wec.data.corpus import Corpus
from wec.evaluation.validation import Validation
from wec.model.file import write_model
from wec.model.model import Model
from wec.report.page import write_report
from wec.training.preflight import report_beside


def show_run(model: Model, result: dict[str, Any], corpus: Corpus, validation: Validation) -> None:
    artifacts.show_leaderboard(result, model.training["settings"]["metric"])
    artifacts.show_weights(model)
    labels = corpus.target.labels[validation.rows[validation.counted]]
    predicted = validation.probabilities[validation.counted].argmax(axis=1)
    artifacts.show_confusion(model.class_names, labels, predicted)


def deliver(
    model: Model, result: dict[str, Any], out: str | None, name: str, day: date | None
) -> dict[str, str]:
    """Write the copy and the reports. Returns where the model and its report are."""
    places = [result["stored_model"], *([out] if out and report_beside(out) else [])]
    reports = list(filter(None, map(report_beside, places)))
    for report in reports:
        write_report(model, report, result.get("test"), name=name, day=day)
    if out:  # last, so that a failed run leaves the earlier copy
        write_model(model, out)
    lines = [f"Model: {place}" for place in places] + [f"Report: {reports[-1]}"]
    if "version" in result:
        lines.insert(0, f"Version: {result['name']}@{result['version']}")
    artifacts.show_text("model", "Where the model is", lines)
    return {"model": out or places[0], "report": reports[-1]}
