import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wec.data.folds import make_folds
from wec.data.overlap import overlap_notes
from wec.errors import InputError


def distinct(count):
    return [chr(0x4E00 + number) for number in range(count)]


@given(st.lists(st.integers(1, 30), min_size=2, max_size=6), st.integers(2, 10), st.integers(0, 9))
def test_folds_are_stratified_and_none_is_empty(sizes, count, seed):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    folds = make_folds(distinct(len(labels)), labels, count, seed)
    assert folds.count == min(count, len(labels))
    assert np.bincount(folds.of_row).all()
    for label in range(len(sizes)):
        assert np.ptp(np.bincount(folds.of_row[labels == label], minlength=folds.count)) <= 1


def test_folds_follow_the_seed():
    texts, labels = distinct(50), np.arange(50) % 2
    first, again, other = (make_folds(texts, labels, 5, seed).of_row for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("seed", range(5))
def test_copies_apart_from_case_spacing_and_digits_share_a_fold(seed):
    texts = ["Order 12 is late", "order 9876  IS\tlate ", "ORDER is late", *distinct(97)]
    assert len(set(make_folds(texts, np.arange(100) % 2, 5, seed).of_row[:3])) == 1


@pytest.mark.parametrize("copies", [6, 60])
def test_copies_are_spread_if_they_would_leave_the_folds_lopsided(copies):
    texts = [f"Invoice {number}" for number in range(copies)] + distinct(200)
    labels = np.array([0] * copies + [1] * 200)
    assert len(set(make_folds(texts, labels, 5, 0).of_row[:copies])) == 5


def test_a_group_stays_in_one_fold_and_outranks_copies():
    groups = np.arange(60) // 20
    folds = make_folds(["same"] * 60, np.arange(60) % 2, 5, 0, groups=groups.tolist())
    assert folds.count == 3
    assert [len(set(folds.of_row[groups == group])) for group in range(3)] == [1, 1, 1]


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


def test_test_texts_that_occur_in_training_are_counted():
    assert overlap_notes(["a b", "order 1"], ["a b", "Order 22", "c"]) == [
        "1 of the 3 test texts also occur in training, "
        "and 1 more apart from case, spacing and digits."
    ]
