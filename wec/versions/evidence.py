"""All that a run can learn about its new model against the current one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wec.data.corpus import Corpus
from wec.data.near_copies import NEW, Fingerprints, group_near_copies
from wec.evaluation.validation import Validation
from wec.model.model import Model
from wec.target.metrics import Metric
from wec.versions.comparison import Comparison, compare
from wec.versions.seen import NO_ROW, Seen


@dataclass(frozen=True)
class Evidence:
    """No comparison counts a text twice, or one that a scored model saw, even as a near-copy."""

    test: Comparison
    shared: Comparison  # rows that both versions were trained on, both out of fold
    added: Comparison  # rows that only the new version was trained on, it out of fold
    unchanged: int  # the current version's rows that are still there, with the same label
    sizes: dict[str, list[int]]  # by class of the current version: its rows then and now


def gather(
    model: Model,
    corpus: Corpus,
    validation: Validation,
    current: Model,
    seen: Seen,
    test: Corpus | None,
    metric: Metric,
) -> Evidence:
    old_rows, texts = seen.rows_of(corpus.texts), np.array(corpus.texts, object)
    labels, is_shared = _folded(corpus.labels), old_rows != NO_ROW
    old_classes = _folded(current.class_names)
    earlier = seen.fingerprints or Fingerprints.of(texts[is_shared].tolist(), labels[is_shared])

    rows = validation.rows[validation.counted]
    likeliest = validation.probabilities.argmax(axis=1)
    held_out = _folded(model.class_names)[likeliest[validation.counted]]

    is_added = ~is_shared[rows]
    is_added[is_added] = earlier.find(texts[rows[is_added]].tolist()) == NEW
    answers = _predict(current, texts[rows[is_added]].tolist())
    added = compare(labels[rows[is_added]], held_out[is_added], answers, metric)

    shared, sizes = Comparison(), {}
    if seen.labels is not None and seen.predicted is not None:
        # The earlier labels are the judge. By its own, a model of swapped labels would look good.
        old_labels = old_classes[seen.labels]
        is_paired = is_shared[rows] & (seen.predicted[old_rows[rows]] >= 0)
        paired = old_rows[rows[is_paired]]
        answers = old_classes[seen.predicted[paired]]
        shared = compare(old_labels[paired], held_out[is_paired], answers, metric)
        then, now = Counter(old_labels), Counter(labels)
        sizes = {
            name: [then[name.casefold()], now[name.casefold()]] for name in current.class_names
        }
    else:
        # The labels were not kept, but a model repeats nearly all that it was trained on.
        old_labels = np.full(len(seen.keys), None)
        old_labels[old_rows[is_shared]] = _predict(current, texts[is_shared].tolist())
    before = Counter(zip(seen.keys.tolist(), old_labels, strict=True))
    after = Counter(zip(seen.keys[old_rows[is_shared]].tolist(), labels[is_shared], strict=True))

    on_test = Comparison()
    if test:
        is_unseen = seen.rows_of(test.texts) == NO_ROW
        for trained in (earlier, Fingerprints.of(corpus.texts, labels)):
            is_unseen &= trained.find(test.texts) == NEW
        groups = group_near_copies(test.texts, test.labels)[is_unseen]
        test = test.take(
            np.flatnonzero(is_unseen)[np.unique(groups, return_index=True)[1]].tolist()
        )
        new, old = _predict(model, test.texts), _predict(current, test.texts)
        on_test = compare(test.labels, new, old, metric)
    return Evidence(on_test, shared, added, (before & after).total(), sizes)


def _folded(names: Sequence[str]) -> np.ndarray:
    return np.array([name.casefold() for name in names], object)


def _predict(model: Model, texts: Sequence[str]) -> np.ndarray:
    return _folded(model.class_names)[model.probabilities(texts).argmax(axis=1)]
