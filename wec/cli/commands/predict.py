"""`wec predict`."""

from typing import Annotated

from typer import Argument, Option

from wec.cli import flags
from wec.cli.scores import say_cutoff
from wec.cli.terminal import say


def predict(
    model_path: flags.Model,
    data: Annotated[list[str], Argument(help="Files, folders or globs; - for lines on stdin.")],
    out: Annotated[
        str | None,
        Option("--out", "-o", metavar="FILE", help=".csv, .tsv, .jsonl, .json, .parquet or .xlsx."),
    ] = None,
    min_precision: Annotated[
        float | None,
        Option(metavar="SHARE", help="Label only rows that reach this precision, such as 0.98."),
    ] = None,
    top_k: Annotated[int, Option(metavar="K", help="Give the K likeliest classes.")] = 1,
    text: flags.Text = None,
    encoding: flags.Encoding = None,
    escape_formulas: flags.EscapeFormulas = True,
    store: flags.Store = None,
) -> None:
    """Write the input's rows again, with `prediction` and `confidence`."""
    from wec.data.options import Reading
    from wec.model_file import read_model
    from wec.references import resolve
    from wec.trust.labelling import Labeller

    uri = resolve(model_path, store)
    labeller = Labeller(read_model(uri))
    cutoff = labeller.cutoff(min_precision)
    reading = Reading(text=tuple(text or ()), encoding=encoding)
    notes = labeller.label_files(
        data, out, reading, cutoff, top_k, escape_formulas=escape_formulas, protected=[uri]
    )
    if cutoff and min_precision:
        say_cutoff(cutoff, min_precision, labeller.model.class_names)
    say(*notes)
