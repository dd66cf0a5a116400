"""`wec predict`."""

import gc
from typing import Annotated

from typer import Argument

from wec.cli import flags
from wec.cli.scores import print_rule
from wec.cli.terminal import print_notes
lazy from wec.data.options import Reading
lazy from wec.model.file import read_model
lazy from wec.prediction.labelling import Labeller
lazy from wec.settings.rule import RuleOptions
lazy from wec.versions.references import resolve


def predict(
    model_path: flags.Model,
    data: Annotated[
        list[str],
        Argument(help="Label these files, folders or globs. Give - to read lines from stdin."),
    ],
    out: Annotated[str | None, flags.output("FILE", flags.WRITE_TABLE, *flags.OUT)] = None,
    min_precision: flags.MinPrecision = None,
    min_class_precision: flags.MinClassPrecision = None,
    min_recall: flags.MinRecall = None,
    min_confidence: flags.MinConfidence = None,
    saved_rule: flags.SavedRule = True,
    scores: flags.Scores = False,
    top_k: Annotated[int, flags.output("K", "Give the K likeliest classes.")] = 1,
    text: flags.Text = None,
    encoding: flags.Encoding = None,
    escape_formulas: flags.EscapeFormulas = True,
    store: flags.Store = None,
) -> None:
    """Write the input's rows again, with `prediction` and `confidence`."""
    given = dict(locals())

    asked = RuleOptions.of({name: given[name] for name in RuleOptions.model_fields})
    uri = resolve(model_path, store)
    labeller = Labeller(read_model(uri))
    rule = labeller.rule(asked, top_k, scores, saved_rule)
    reading = Reading(text=tuple(text or ()), encoding=encoding)
    gc.set_threshold(100_000)  # a batch of rows is many objects, and none is part of a cycle
    # Once it has freed a large block, glibc reuses each batch's memory and faults far less.
    bytes(30 * 2**20)
    notes = labeller.label_files(data, out, reading, rule, escape_formulas, protected=[uri])
    print_rule(rule, labeller.model.class_names)
    print_notes(*notes)
