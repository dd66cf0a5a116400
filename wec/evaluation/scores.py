"""How good the ensemble, the plain average and each member are."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import batched, chain
from typing import Any

import numpy as np

from wec.data.corpus import Corpus
from wec.data.near_copies import COPY, NEAR_COPY, NEW, Fingerprints, group_near_copies
from wec.ensemble.combiner import Combiner
from wec.errors import InputError
from wec.model.model import Model
from wec.target.metrics import Counts

Scores = dict[str, Any]  # plain JSON, as `summarise` describes

_BATCHES = 25  # of a test file, that are searched together for repeats of each other
_REPEAT = 3  # beside NEW, NEAR_COPY and COPY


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
    """Score (texts, labels) as they stream by. A label unseen in training is an error.

    The scores are of all rows. `overlap` counts the rows that copy a training text or repeat
    another test text, and `rest` scores the others. Either is None if there is nothing to give.
    """

    def decide(logits: np.ndarray) -> np.ndarray:
        return decisions(model.combiner, logits, model.combiner.probabilities(logits)).T

    number_of = {name: number for number, name in enumerate(model.class_names)}
    seen = model.fingerprints
    whole, rest = [], []
    kinds: Counter[int] = Counter()
    for group in batched(batches, _BATCHES, strict=False):
        texts, names = (list(chain(*parts)) for parts in zip(*group, strict=True))
        # Each unseen label becomes a class of its own, which nothing predicts.
        labels = np.array([number_of.setdefault(name, len(number_of)) for name in names], int)
        decided = model.map(decide, texts).T
        if model.has_other:  # which takes unfamiliar texts from their likeliest class
            decided[0] = model.probabilities(texts).argmax(axis=1)
        whole.append(Counts.of(labels, decided, len(number_of)))
        if seen:
            kind = _kinds(seen, model.without_boilerplate(texts), labels)
            kinds.update(kind.tolist())
            rest.append(Counts.of(labels[kind == NEW], decided[:, kind == NEW], len(number_of)))

    def total(parts: list[Counts]) -> Scores | None:
        if not any(part.actual.any() for part in parts):
            return None
        wide = [part.widened(len(number_of)) for part in parts]
        return summarise(sum(wide[1:], wide[0]), list(model.members), list(number_of))

    if not (scores := total(whole)):
        raise InputError("There is no labelled row to score.")
    overlap = seen and {
        "copies": kinds[COPY],
        "near_copies": kinds[NEAR_COPY],
        "repeats": kinds[_REPEAT],
        "share_checked": len(seen.keys) / seen.total.item(),  # of the training texts
    }
    return scores | {"overlap": overlap, "rest": total(rest)}


def score_test(model: Model, test: Corpus) -> Scores:
    """Score the model on the test files."""
    return evaluate(model, [(test.texts, test.labels)])


def shown_splits(test: Scores | None) -> dict[str, Scores]:
    """The scores to show, by their titles. The first is the one to believe."""
    if not test:
        return {}
    if not test["rest"]:
        return {"copied test" if test["overlap"] else "test": test}
    if test["rest"]["rows"] == test["rows"]:
        return {"test": test}
    return {"new test": test["rest"], "all test": test}


def _kinds(seen: Fingerprints, texts: list[str], labels: np.ndarray) -> np.ndarray:
    kind = seen.find(texts)
    new = np.flatnonzero(kind == NEW)
    groups = group_near_copies(texts, labels.tolist())[new]
    kind[np.delete(new, np.unique(groups, return_index=True)[1])] = _REPEAT
    return kind
