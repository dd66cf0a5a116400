"""Finds labels that are probably wrong, from what the ensemble said of rows it had not seen."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wec.data.normalising import plain

NO_SUGGESTION = -1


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


def audit(
    texts: Sequence[str], labels: np.ndarray, rows: np.ndarray, probabilities: np.ndarray
) -> Audit:
    """`probabilities` are held-out ones, for these `rows` of the corpus."""
    scores = np.full(len(labels), -1.0)
    suggested = np.full(len(labels), NO_SUGGESTION)
    scores[rows] = 1 - probabilities[np.arange(len(rows)), labels[rows]].astype(float)
    suggested[rows] = probabilities.argmax(axis=1)
    return Audit(scores, suggested, _conflicts(texts, labels))


def _conflicts(texts: Sequence[str], labels: np.ndarray) -> np.ndarray:
    copies = defaultdict(list)
    for row, text in enumerate(texts):
        copies[" ".join(plain(text).casefold().split())].append(row)
    conflicts = np.zeros(len(texts), np.int64)
    mixed = (rows for rows in copies.values() if rows[1:] and len(set(labels[rows])) > 1)
    for number, rows in enumerate(mixed, 1):
        conflicts[rows] = number
    return conflicts
