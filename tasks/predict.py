"""A model and one shard of texts -> their labels."""

from collections.abc import Sequence
from typing import Any

from wec.errors import InputError
from wec.evaluation.drift import Tally
from wec.model.file import file_digest, read_model
from wec.model.model import Model
from wec.prediction.labelling import Labeller
from wec.prediction.rule import NOTE_COLUMN
from wec.prediction.shards import checksums
from wec.prediction.vocabulary import EMPTY


def copy_model(uri: str, content: str) -> Model:
    """Put the model where workers can read it."""
    model = read_model(uri)
    if file_digest(uri) != content:
        raise InputError(f"{uri} changed while it was read. Run again.")
    return model


def label_shard(model: Model, texts: Sequence[str]) -> dict[str, Any]:
    """Label one shard of texts."""
    columns = Labeller(model).label(texts, threads=1)
    number_of = {label: number for number, label in enumerate(model.classes)}
    # Training leaves empty texts out, so they would pass for drift.
    rows = [row for row, note in enumerate(columns[NOTE_COLUMN]) if note != EMPTY]
    predicted = [number_of[columns["prediction"][row]] for row in rows]
    tally = Tally.of(predicted, [columns["confidence"][row] for row in rows], len(number_of))
    return {"columns": columns, "tally": tally, "checksums": checksums(texts)}
