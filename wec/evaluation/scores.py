"""How good the ensemble, the plain average and each member are."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from wec.data.corpus import Corpus
from wec.ensemble.combiner import Combiner
from wec.errors import InputError
from wec.model.model import Model
from wec.target.metrics import Counts

Scores = dict[str, Any]  # plain JSON, as `summarise` describes


def decisions(combiner: Combiner, logits: np.ndarray, ensemble: np.ndarray) -> np.ndarray:
    """The class that the ensemble, the plain average and then each member give each row."""
    average = np.exp(combiner.log_supports(logits)).mean(axis=1)
    return np.vstack([ensemble.argmax(axis=1), average.argmax(axis=0), logits.argmax(axis=2).T])


def summarise(counts: Counts, members: Sequence[str], classes: Sequence[str]) -> Scores:
    """Name the counts of `decisions`."""
    ensemble = counts[0]
    by_class = {"precision": ensemble.precision, "recall": ensemble.recall, "f1": ensemble.f1}
    by_class["rows"] = ensemble.actual
    return {
        "rows": int(counts.actual.sum()),
        **ensemble.scores(),
        "average": counts[1].scores(),
        "members": {name: counts[place].scores() for place, name in enumerate(members, 2)},
        "classes": {
            name: {figure: values[place].item() for figure, values in by_class.items()}
            for place, name in enumerate(classes)
        },
    }


def evaluate(model: Model, batches: Iterable[tuple[Sequence[str], Sequence[str]]]) -> Scores:
    """Score (texts, labels) as they stream by. A label unseen in training is an error."""

    def decide(logits: np.ndarray) -> np.ndarray:
        return decisions(model.combiner, logits, model.combiner.probabilities(logits)).T

    number_of = {name: number for number, name in enumerate(model.class_names)}
    known = len(number_of)
    unseen: Counter[str] = Counter()
    counts = None
    for texts, names in batches:
        unseen.update(name for name in names if name not in number_of)
        labels = np.array([number_of.get(name, known) for name in names], int)
        decided = model.map(decide, texts).T
        batch = Counts.of(labels, decided, known + 1)
        counts = batch if counts is None else counts + batch
    if counts is None or not counts.actual.any():
        raise InputError("There is no labelled row to score.")
    # Each unseen label becomes a class of its own, which nothing predicted.
    never = ((0, 0), (0, len(unseen)))
    counts = Counts(
        np.array([*counts.actual[:known], *unseen.values()]),
        np.pad(counts.predicted[:, :known], never),
        np.pad(counts.correct[:, :known], never),
    )
    return summarise(counts, list(model.members), [*number_of, *unseen])


def score_test(model: Model, test: Corpus) -> Scores:
    """Score the model on the test files."""
    return evaluate(model, [(test.texts, test.labels)])
