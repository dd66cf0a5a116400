"""`wec report`."""

from typing import Annotated, Any

from wec.cli import flags
from wec.cli.terminal import print_notes
from wec.errors import InputError
lazy from wec.data.labelled_batches import labelled_batches
lazy from wec.data.options import Reading
lazy from wec.data.output_checks import check_output, input_files
lazy from wec.evaluation.notes import overlap_notes
lazy from wec.evaluation.scores import evaluate
lazy from wec.model.file import read_model
lazy from wec.report.mistakes import surest_mistakes
lazy from wec.report.page import write_report
lazy from wec.versions.references import made_on, resolve


def report(
    model_path: flags.Model,
    out: Annotated[str, flags.output("FILE", "Write the HTML page here.", *flags.OUT)],
    test: flags.Test = None,
    examples: Annotated[
        int, flags.output("N", "Quote the N most confident mistakes on the test file.", min=0)
    ] = 0,
    text: flags.Text = None,
    label: flags.Label = None,
    label_map: flags.LabelMap = None,
    encoding: flags.Encoding = None,
    store: flags.Store = None,
) -> None:
    """Write a model's report, as one HTML page."""
    if examples and not test:
        raise InputError("A model holds no text to quote. Give --examples a file with --test.")
    uri = resolve(model_path, store)
    model = read_model(uri)
    check_output(out, [*input_files(test or [], label_map), uri])
    reading = Reading(text=tuple(text or ()), label=label, label_map=label_map, encoding=encoding)
    notes: list[str] = []

    def batches(notes: list[str]) -> Any:
        return labelled_batches(test or [], reading, model.columns, model.class_names, notes)

    scores = evaluate(model, batches(notes)) if test else None
    mistakes = surest_mistakes(model, batches([]), examples) if examples else []
    name, day = made_on(model_path, uri, store)
    write_report(model, "/dev/stdout" if out == "-" else out, scores, mistakes, name, day)
    print_notes(*notes, *(overlap_notes(scores) if scores else []), f"Report: {out}")
