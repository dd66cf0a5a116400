"""What a reader must know in order to believe a score. These sentences quote no text."""

import numpy as np

from wec.data.folds import fills_its_class
from wec.data.values import counted, listed, quoted
from wec.evaluation.scores import Scores
from wec.target.target import Target

_DOMINANT_SHARE, _DOMINANT_ROWS = 0.05, 20
HARDLY = 0.2  # recall


def copy_notes(copies: np.ndarray, target: Target) -> list[str]:
    """Rows with the same number in `copies` are near-copies of each other."""
    labels, classes = target.labels, target.class_names
    sizes, notes = np.bincount(copies), []
    if repeats := len(copies) - len(sizes):
        notes.append(
            f"Copies and near-copies of other rows: {repeats:,} of {len(copies):,}. A text counts "
            "once in the scores, and is held out together with its copies."
        )
    if sizes.max() >= max(_DOMINANT_SHARE * len(copies), _DOMINANT_ROWS):
        label = classes[np.bincount(labels[copies == sizes.argmax()]).argmax()]
        notes.append(
            f"One text dominates: with its near-copies it makes up {sizes.max():,} rows "
            f"({sizes.max() / len(copies):.0%}), most often labelled {quoted(label)}."
        )
    if len(filled := np.unique(labels[fills_its_class(copies, labels)])):
        notes.append(
            "Nearly all rows of these classes copy one text, which cannot be held out, so their "
            f"scores say nothing of other texts: {listed(classes[label] for label in filled)}."
        )
    return notes


def missed_class_notes(scores: Scores, metric: str) -> list[str]:
    missed = {
        name: own["rows"]
        for name, own in scores["classes"].items()
        if own["rows"] and own["recall"] < HARDLY
    }
    if not missed:
        return []
    tune = "" if metric == "balanced_accuracy" else ", train with the metric balanced_accuracy"
    return [
        f"These classes are hardly ever found (recall under {HARDLY:.0%}): "
        f"{listed(sorted(missed, key=lambda name: -missed[name]))}. "
        f"Label more rows of them{tune}, or merge them into other classes."
    ]


def overlap_notes(test: Scores) -> list[str]:
    """For what `evaluate` gave."""
    overlap, rest = test["overlap"], test["rest"]
    if not overlap:
        return ["Overlap with the training texts was not checked. Train again to record them."]
    notes = [
        f"Copies of training texts: {overlap['copies']:,} of {counted(test['rows'], 'test row')}. "
        f"Near-copies: {overlap['near_copies']:,}. "
        f"Repeats of another test row: {overlap['repeats']:,}."
    ]
    if not rest:
        notes.append(
            f"No test row is new, so the test accuracy of {test['accuracy']:.1%} says nothing of "
            "new texts."
        )
    elif rest["rows"] < test["rows"]:
        notes.append(
            f"Accuracy is {rest['accuracy']:.1%} on the {counted(rest['rows'], 'new test row')}, "
            f"and {test['accuracy']:.1%} on all test rows."
        )
    if overlap["share_checked"] < 1:
        notes.append(
            f"The model recognises a sample of {overlap['share_checked']:.0%} of its training "
            "texts, so some rows that count as new may be copies."
        )
    return notes
