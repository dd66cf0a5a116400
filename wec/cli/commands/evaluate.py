"""`wec evaluate`."""

import json
from typing import Annotated

from typer import Argument

from wec.cli import flags
from wec.cli.scores import print_classes, print_leaderboard
from wec.cli.terminal import print_notes
lazy from wec.data.labelled_batches import labelled_batches
lazy from wec.data.options import Reading
lazy from wec.evaluation.notes import missed_class_notes, overlap_notes
lazy from wec.evaluation.scores import evaluate as evaluate_model
lazy from wec.evaluation.scores import shown_splits
lazy from wec.model.file import read_model
lazy from wec.versions.references import resolve


def evaluate(
    model_path: flags.Model,
    data: Annotated[list[str], Argument(help=flags.READ_LABELLED)],
    text: flags.Text = None,
    label: flags.Label = None,
    id: flags.Id = None,
    label_map: flags.LabelMap = None,
    encoding: flags.Encoding = None,
    store: flags.Store = None,
    as_json: flags.Json = False,
) -> None:
    """Score a model, each class and each member on labelled files."""
    model = read_model(resolve(model_path, store))
    reading = Reading(
        text=tuple(text or ()), label=label, id=id, label_map=label_map, encoding=encoding
    )
    notes: list[str] = []
    batches = labelled_batches(data, reading, model.columns, model.class_names, notes)
    scores = evaluate_model(model, batches)
    splits = shown_splits(scores)
    leading = next(iter(splits.values()))
    notes += overlap_notes(scores)
    notes += missed_class_notes(leading, model.training["settings"]["metric"])
    print_notes(*notes)
    if as_json:
        print(json.dumps(scores | {"notes": notes}))
    else:
        print_classes(leading)
        print_leaderboard(splits, model.members)
