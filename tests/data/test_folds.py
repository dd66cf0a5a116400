import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from wec.data.folds import make_folds
from wec.errors import InputError

distinct = np.arange


@given(st.lists(st.integers(1, 30), min_size=2, max_size=6), st.integers(2, 10), st.integers(0, 9))
def test_folds_are_stratified_and_none_is_empty(sizes, count, seed):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    folds = make_folds(distinct(len(labels)), labels, count, seed)
    assert folds.count == min(count, len(labels))
    assert np.bincount(folds.of_row).all()
    for label in range(len(sizes)):
        assert np.ptp(np.bincount(folds.of_row[labels == label], minlength=folds.count)) <= 1


def test_folds_follow_the_seed():
    copies, labels = distinct(50), np.arange(50) % 2
    first, again, other = (make_folds(copies, labels, 5, seed).of_row for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def leaks(folds, copies):
    """Whether any counted row is predicted by members that were fitted on a copy of it."""
    parts = map(folds.split, range(folds.count))
    return any(np.isin(copies[held[folds.counted[held]]], copies[fit]).any() for fit, held in parts)


def test_copies_share_a_fold_and_count_once_and_a_giant_group_upsets_nothing():
    copies = np.concatenate([np.arange(300) // 3, np.zeros(700, int)])
    folds = make_folds(copies, copies % 2, 5, 0)
    assert len(set(zip(copies, folds.of_row, strict=True))) == 100
    assert sorted(copies[folds.counted]) == list(range(100))
    assert np.bincount(folds.of_row[folds.counted]).tolist() == [20] * 5


def test_copies_that_are_a_whole_class_are_spread_so_that_it_can_be_learned():
    copies = np.maximum(np.arange(260) - 59, 0)
    folds = make_folds(copies, (copies > 0).astype(int), 5, 0)
    assert all((copies[folds.split(fold)[0]] == 0).sum() == 48 for fold in range(5))
    assert folds.counted[:60].sum() == 1


def test_rows_that_are_all_one_text_are_split():
    assert make_folds(np.zeros(2, int), np.arange(2), 5, 0).count == 2


def test_groups_that_share_a_text_share_a_fold():
    copies = np.arange(200) // 2
    groups = np.arange(200) // 4 * 2 + np.arange(200) % 2
    folds = make_folds(copies, copies % 2, 5, 0, groups=groups.tolist())
    assert (folds.of_row.reshape(-1, 4) == folds.of_row[::4, None]).all()


@pytest.mark.parametrize("column", ["groups", "times"])
def test_copies_that_groups_or_times_tear_apart_do_not_leak(column):
    copies = np.arange(600) // 3
    values = np.random.default_rng(0).integers(20, size=600)
    folds = make_folds(copies, copies % 2, 5, 0, **{column: values.tolist()})
    assert folds.count == 5
    assert len(set(zip(values, folds.of_row, strict=True))) == 20
    assert sorted(copies[folds.counted]) == sorted(set(copies[folds.of_row >= 0]))
    assert not leaks(folds, copies)


@given(st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=2, max_size=30), st.integers(0, 2))
def test_every_fold_has_rows_to_fit_on_and_the_last_has_one_to_score(rows, kind):
    copies, labels, values = (np.unique(part, return_inverse=True)[1] for part in np.array(rows).T)
    assume(labels.any() and values.any())
    columns = [{}, {"groups": values.tolist()}, {"times": values.tolist()}][kind]
    folds = make_folds(copies, labels, 3, 0, **columns)
    assert all(len(part) for fold in range(folds.count) for part in folds.split(fold))
    assert folds.counted[folds.of_row == folds.count - 1 if folds.by_time else ...].any()


@given(st.lists(st.integers(0, 12), min_size=2, max_size=60).filter(lambda t: len(set(t)) > 1))
def test_by_time_each_fold_is_predicted_from_older_rows(times):
    times = np.array(times)
    folds = make_folds(distinct(len(times)), np.arange(len(times)) % 2, 5, 0, times=times)
    for fold in range(folds.count):
        fit, held = folds.split(fold)
        assert times[fit].max() < times[held].min()
    assert times[held].max() == times.max()


@pytest.mark.parametrize(
    ("columns", "message"),
    [({"groups": ["a"] * 4}, "one group"), ({"times": [1.0] * 4}, "same time")],
)
def test_one_group_or_one_time_is_refused(columns, message):
    with pytest.raises(InputError, match=message):
        make_folds(distinct(4), np.arange(4) % 2, 2, 0, **columns)
