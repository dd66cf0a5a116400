"""Finds labels that are probably wrong, from what the ensemble said of rows it had not seen."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wec.data.corpus import Corpus
from wec.data.normalising import plain
from wec.data.output import Batch
from wec.evaluation.validation import Validation
from wec.prediction.confidence import rounded

NO_SUGGESTION = -1
COLUMNS = ["row", "label", "suggested", "score", "conflict", "text"]


@dataclass(frozen=True)
class Audit:
    """One entry for each row of the corpus."""

    scores: np.ndarray  # the probability of any class but the row's label; -1 if not judged
    suggested: np.ndarray  # a class's number, or NO_SUGGESTION
    conflicts: np.ndarray  # from 1, shared by copies of a text whose labels differ; otherwise 0

    def doubted(self, labels: np.ndarray) -> np.ndarray:
        return (self.suggested != NO_SUGGESTION) & (self.suggested != labels)

    def ranked(self, labels: np.ndarray, everything: bool = False) -> np.ndarray:
        """The rows to look at, the most doubtful first."""
        rows = np.flatnonzero(self.doubted(labels) | (self.conflicts > 0) | everything)
        return rows[np.argsort(-self.scores[rows], kind="stable")]


def audit_labels(corpus: Corpus, validation: Validation) -> Audit:
    """Score each row's label against its held-out prediction."""
    # A class that the members never saw cannot be predicted, however right the label is.
    known = validation.known
    held_out = validation.rows[known], validation.probabilities[known]
    return audit(corpus.texts, corpus.target.labels, *held_out)


def audit(
    texts: Sequence[str], labels: np.ndarray, rows: np.ndarray, probabilities: np.ndarray
) -> Audit:
    """`probabilities` are held-out ones, for these `rows` of the corpus."""
    scores = np.full(len(labels), -1.0)
    suggested = np.full(len(labels), NO_SUGGESTION)
    scores[rows] = 1 - probabilities[np.arange(len(rows)), labels[rows]].astype(float)
    suggested[rows] = probabilities.argmax(axis=1)
    return Audit(scores, suggested, _conflicts(texts, labels))


def audit_table(found: Audit, corpus: Corpus, everything: bool) -> tuple[Sequence[str], Batch]:
    """The columns, and rows that point into the user's files. One file alone is not named."""
    classes, labels, scores = corpus.target.classes, corpus.target.labels, rounded(found.scores)
    rows = []
    for row in found.ranked(labels, everything).tolist():
        is_judged = found.suggested[row] != NO_SUGGESTION
        rows.append(
            {
                "file": corpus.files[row],
                "row": corpus.numbers[row],
                "label": classes[labels[row]],
                "suggested": classes[found.suggested[row]] if is_judged else None,
                "score": float(scores[row]) if is_judged else None,
                "conflict": int(found.conflicts[row]) or None,
                "text": corpus.texts[row],
            }
        )
    return ["file", *COLUMNS] if len(set(corpus.files)) > 1 else COLUMNS, rows


def _conflicts(texts: Sequence[str], labels: np.ndarray) -> np.ndarray:
    copies = defaultdict(list)
    for row, text in enumerate(texts):
        copies[" ".join(plain(text).casefold().split())].append(row)
    conflicts = np.zeros(len(texts), np.int64)
    mixed = (rows for rows in copies.values() if rows[1:] and len(set(labels[rows])) > 1)
    for number, rows in enumerate(mixed, 1):
        conflicts[rows] = number
    return conflicts
