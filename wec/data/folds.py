"""Which rows are held out together, and which of them count as independent evidence."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from wec.data.near_copies import connected, numbered
from wec.errors import InputError
from wec.kernel import kernel

NEVER_HELD = -1


@dataclass(frozen=True)
class Folds:
    of_row: np.ndarray
    counted: np.ndarray  # true for one held-out row of each text and its near-copies
    barred: np.ndarray  # for each row, the fold of its counted copy, which is not fitted on it
    by_time: bool = False  # if so, a fold is predicted from older rows alone

    @property
    def count(self) -> int:
        return int(self.of_row.max()) + 1

    def split(self, fold: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows to fit on, and the rows held out."""
        others = self.of_row < fold if self.by_time else self.of_row != fold
        fit = others & (self.barred != fold)
        return np.flatnonzero(fit if fit.any() else others), np.flatnonzero(self.of_row == fold)


def make_folds(
    copies: np.ndarray,
    labels: np.ndarray,
    count: int,
    seed: int,
    groups: Sequence[Hashable] | None = None,
    times: Sequence[float] | None = None,
) -> Folds:
    """At most `count` folds: fewer if there are fewer texts, groups or distinct times.

    Rows with the same number in `copies` share a fold, unless their groups or times forbid it.
    """
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    group_of = None if groups is None else numbered(groups)
    spread = fills_its_class(copies, labels) | (not copies.any())
    if times is not None:
        of_row = _by_time(np.asarray(times, float), group_of, count)
        newest_first = shuffled[np.argsort(-of_row[shuffled], kind="stable")]
        chosen = _one_of_each(copies, newest_first[: np.count_nonzero(of_row != NEVER_HELD)])
    else:
        chosen = _one_of_each(copies, shuffled)
        together = np.where(spread, len(labels) + np.arange(len(labels)), copies)
        together = np.unique(together, return_inverse=True)[1]
        group_of = together if group_of is None else _joined(group_of, together, count)
        # Folds are balanced in texts, not in rows, so a text with many copies upsets nothing.
        dealt = np.union1d(_one_of_each(together, shuffled), _one_of_each(group_of, shuffled))
        of_row = _stratified(group_of[dealt], labels[dealt], count, seed)[group_of]
    counted, home = np.zeros(len(labels), bool), np.full(copies.max() + 1, NEVER_HELD)
    counted[chosen], home[copies[chosen]] = True, of_row[chosen]
    return Folds(of_row, counted, np.where(spread, NEVER_HELD, home[copies]), times is not None)


def fills_its_class(copies: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Rows whose copies are nearly all of their class, which could not be learned without them."""
    pairs = copies * (labels.max() + 1) + labels
    _, pair_of, sizes = np.unique(pairs, return_inverse=True, return_counts=True)
    return sizes[pair_of] > np.maximum(0.9 * np.bincount(labels)[labels], 1)


def _one_of_each(keys: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return rows[np.unique(keys[rows], return_index=True)[1]]


def _joined(group_of: np.ndarray, copies: np.ndarray, count: int) -> np.ndarray:
    """Groups that share a text become one, unless that would fill more than half a fold."""
    joined = connected(2 * len(copies), group_of, len(copies) + copies)[group_of]
    fits = np.bincount(joined)[joined] <= len(copies) / (2 * count)
    return np.unique(np.where(fits, joined, -1 - group_of), return_inverse=True)[1]


def _stratified(group_of: np.ndarray, labels: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Each group's fold."""
    sizes = np.bincount(group_of)
    if len(sizes) < 2:
        raise InputError("All rows are in one group. Folds need at least two groups.")
    order = np.random.default_rng(seed).permutation(len(sizes))
    order = order[np.argsort(-sizes[order], kind="stable")]
    starts = np.concatenate([[0], np.cumsum(sizes)])
    by_group = labels[np.argsort(group_of, kind="stable")]
    return _deal(order, starts, by_group, np.bincount(labels), min(count, len(sizes)))


def _by_time(times: np.ndarray, group_of: np.ndarray | None, count: int) -> np.ndarray:
    """The older half is never held out. The newer half is cut into folds, oldest first."""
    if group_of is not None:
        newest = np.full(group_of.max() + 1, -np.inf)
        np.maximum.at(newest, group_of, times)
        times = newest[group_of]
    ordered = np.sort(times)
    later = ordered[ordered > ordered[0]]
    if not len(later):
        raise InputError("All rows have the same time, so none is newest. Leave out the time.")
    places = (len(times) * np.linspace(0.5, 1, count, endpoint=False)).astype(int)
    cuts = np.unique(np.maximum(ordered[places], later[0]))
    return np.searchsorted(cuts, times, side="right") + NEVER_HELD


@kernel
def _deal(
    order: np.ndarray, starts: np.ndarray, labels: np.ndarray, class_sizes: np.ndarray, count: int
) -> np.ndarray:
    """Give each group to the fold that has least of its classes, then to the smallest.

    scikit-learn's StratifiedGroupKFold does the like, in minutes on a large corpus.
    """
    held = np.zeros((count, len(class_sizes)))
    totals = np.zeros(count)
    fold_of = np.empty(len(order), np.int64)
    for group in order:
        own = labels[starts[group] : starts[group + 1]]
        best, least = 0, (np.inf, np.inf)
        for fold in range(count):
            share = 0.0
            for label in own:
                share += held[fold, label] / class_sizes[label]
            if (share, totals[fold]) < least:
                best, least = fold, (share, totals[fold])
        for label in own:
            held[best, label] += 1
        totals[best] += len(own)
        fold_of[group] = best
    return fold_of
