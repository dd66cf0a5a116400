"""Which rows are held out together."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from wec.data.normalising import plain
from wec.data.term_counts import is_row
from wec.errors import InputError
from wec.kernel import kernel

NEVER_HELD = -1


@dataclass(frozen=True)
class Folds:
    of_row: np.ndarray
    by_time: bool = False  # if so, a fold is predicted from older rows alone

    @property
    def count(self) -> int:
        return int(self.of_row.max()) + 1

    def split(self, fold: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows to fit on, and the rows held out."""
        fit = self.of_row < fold if self.by_time else self.of_row != fold
        return np.flatnonzero(fit), np.flatnonzero(self.of_row == fold)


def make_folds(
    texts: Sequence[str],
    labels: np.ndarray,
    count: int,
    seed: int,
    groups: Sequence[Hashable] | None = None,
    times: Sequence[float] | None = None,
) -> Folds:
    """At most `count` folds: fewer if there are fewer rows, groups or distinct times."""
    group_of = None if groups is None else _numbered(groups)
    if times is not None:
        return _by_time(np.asarray(times, float), group_of, count)
    if group_of is None:
        group_of = _near_duplicates(texts, labels, count)
    sizes = np.bincount(group_of)
    if len(sizes) < 2:
        raise InputError("All rows are in one group. Folds need at least two groups.")
    order = np.random.default_rng(seed).permutation(len(sizes))
    order = order[np.argsort(-sizes[order], kind="stable")]
    starts = np.concatenate([[0], np.cumsum(sizes)])
    by_group = labels[np.argsort(group_of, kind="stable")]
    fold_of_group = _deal(order, starts, by_group, np.bincount(labels), min(count, len(sizes)))
    return Folds(fold_of_group[group_of])


def duplicate_key(text: str, form: Callable[[str], str] = plain) -> bytes:
    """What is left of a text without its case, spacing and digits. Stores hold hashes of it."""
    if is_row(text):  # of term counts, whose digits are all that it says
        return text.encode()
    folded = form(text).casefold().encode(errors="surrogatepass")
    return folded.translate(None, b"0123456789 \t\n\r\v\f")


def _numbered(keys: Iterable[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


def _near_duplicates(texts: Sequence[str], labels: np.ndarray, count: int) -> np.ndarray:
    group_of = _numbered(map(duplicate_key, texts))
    _, pair_of, pair_sizes = np.unique(
        group_of * (labels.max() + 1) + labels, return_inverse=True, return_counts=True
    )
    # Copies that fill half a fold, or most of their class, would leave the folds lopsided.
    lopsided = np.bincount(group_of)[group_of] > len(labels) / (2 * count)
    lopsided |= pair_sizes[pair_of] > np.bincount(labels)[labels] / 2
    group_of[lopsided] = len(labels) + np.flatnonzero(lopsided)
    return np.unique(group_of, return_inverse=True)[1]


def _by_time(times: np.ndarray, group_of: np.ndarray | None, count: int) -> Folds:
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
    return Folds(np.searchsorted(cuts, times, side="right") + NEVER_HELD, by_time=True)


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
