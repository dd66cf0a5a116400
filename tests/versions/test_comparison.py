import pytest
from scipy.stats import binomtest

from wec.versions.comparison import compare, fingerprints


@pytest.mark.parametrize(("wins", "losses"), [(0, 5), (10, 20), (12, 12), (9, 2), (0, 0)])
def test_the_comparison_agrees_with_mcnemars_test(wins, losses):
    new = ["a"] * wins + ["b"] * losses + ["a"] * 80 + ["b"] * 5
    old = ["b"] * wins + ["a"] * losses + ["a"] * 80 + ["c"] * 5
    found = compare(["a"] * len(new), new, old, "accuracy")
    exact = binomtest(wins, wins + losses, alternative="less").pvalue if losses else 1
    assert found.p_worse == pytest.approx(exact, abs=0.025)
    assert (found.new, found.current) == (new.count("a") / len(new), old.count("a") / len(new))


def test_the_comparison_follows_the_runs_metric():
    labels = ["common"] * 200 + ["rare"] * 10
    new = ["common"] * 210
    old = ["rare"] * 12 + labels[12:]
    assert compare(labels, new, old, "accuracy").p_worse > 0.5
    assert compare(labels, new, old, "balanced_accuracy").p_worse < 0.01


def test_a_text_with_other_case_or_digits_is_not_new():
    first, again, other = fingerprints(["Order 17 is late", "order 4  IS late", "Order is lost"])
    assert first == again != other
