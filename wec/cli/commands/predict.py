"""`wec predict`."""

from typing import Annotated, Any

from typer import Argument, Option

from wec.cli import flags
from wec.cli.terminal import say


def predict(
    model_path: flags.Model,
    data: Annotated[list[str], Argument(help="Files, folders or globs; - for lines on stdin.")],
    out: Annotated[
        str | None,
        Option("--out", "-o", metavar="FILE", help=".csv, .tsv, .jsonl, .json, .parquet or .xlsx."),
    ] = None,
    text: flags.Text = None,
    encoding: flags.Encoding = None,
    escape_formulas: Annotated[
        bool, Option(help="In CSV, put ' before text that a spreadsheet would run.")
    ] = True,
) -> None:
    """Write the input's rows again, with `prediction` and `confidence`."""
    from wec.data.options import Reading
    from wec.data.predictions import label_rows
    from wec.model_file import read_model

    model = read_model(model_path)

    def label(texts: list[str]) -> dict[str, list[Any]]:
        probabilities = model.probabilities(texts)
        return {
            "prediction": [model.classes[number] for number in probabilities.argmax(axis=1)],
            "confidence": probabilities.max(axis=1).round(4).tolist(),
        }

    reading = Reading(text=tuple(text or ()), encoding=encoding)
    options: dict[str, Any] = {"escape_formulas": escape_formulas, "protected": [model_path]}
    say(*label_rows(data, out, label, reading, model.columns, **options))
