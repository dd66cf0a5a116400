import math

import pytest

from wec.versions.comparison import compare


@pytest.mark.parametrize(("wins", "losses"), [(0, 5), (10, 20), (12, 12), (9, 2), (0, 0)])
def test_for_accuracy_the_error_is_that_of_mcnemars_test(wins, losses):
    new = ["a"] * wins + ["b"] * losses + ["a"] * 80 + ["b"] * 5
    old = ["b"] * wins + ["a"] * losses + ["a"] * 80 + ["c"] * 5
    found = compare(["a"] * len(new), new, old, "accuracy")
    assert found.error == pytest.approx(math.sqrt(wins + losses + 2) / len(new), rel=0.07)
    assert (found.new, found.current) == (new.count("a") / len(new), old.count("a") / len(new))


@pytest.mark.parametrize(("rows", "is_proof"), [(50, False), (100, True)])
def test_agreement_on_few_rows_is_no_proof(rows, is_proof):
    labels = ["a"] * rows
    assert (compare(labels, labels, labels, "accuracy").least_gain > -0.03) == is_proof


def test_the_comparison_follows_the_runs_metric():
    labels = ["common"] * 200 + ["rare"] * 10
    new = ["common"] * 210
    old = ["rare"] * 12 + labels[12:]
    assert not compare(labels, new, old, "accuracy").is_clearly_worse
    assert compare(labels, new, old, "balanced_accuracy").is_clearly_worse
