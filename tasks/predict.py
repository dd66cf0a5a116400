"""A model and one shard of texts -> their labels."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from wec.errors import InputError
from wec.evaluation.drift import Tally
from wec.evaluation.new_topic import WordTally
from wec.model.familiarity import UNFAMILIAR_BELOW
from wec.model.file import file_digest, read_model
from wec.model.model import Model
from wec.prediction.confidence import rounded
from wec.prediction.labelling import Labeller
from wec.prediction.rule import NOTE_COLUMN
from wec.prediction.shards import checksums
from wec.prediction.vocabulary import EMPTY
from wec.settings.rule import RuleOptions


def copy_model(uri: str, content: str) -> Model:
    """Put the model where workers can read it."""
    model = read_model(uri)
    if file_digest(uri) != content:
        raise InputError(f"{uri} changed while it was read. Run again.")
    return model


def label_shard(
    model: Model, texts: Sequence[str], options: dict[str, Any], scores: bool, saved_rule: bool
) -> dict[str, Any]:
    """Label one shard of texts."""
    labeller = Labeller(model)
    rule = labeller.rule(RuleOptions.of(options), scores=scores, saved_rule=saved_rule)
    probabilities, familiarity = model.assess(texts, threads=1)
    columns = labeller.decide(texts, probabilities, familiarity, rule)
    # Training leaves empty texts out, so they would pass for drift.
    is_read = np.array([note != EMPTY for note in columns[NOTE_COLUMN]], bool)
    read = probabilities[is_read]
    tally = Tally.of(read.argmax(axis=1), rounded(read.max(axis=1)), len(model.classes))
    words = WordTally()
    if familiarity is not None:
        is_unfamiliar = familiarity[is_read] < UNFAMILIAR_BELOW
        tally = replace(tally, unfamiliar=int(is_unfamiliar.sum()))
        words = WordTally.of(list(compress(texts, is_read)), is_unfamiliar)
    return {"columns": columns, "tally": tally, "words": words, "checksums": checksums(texts)}
