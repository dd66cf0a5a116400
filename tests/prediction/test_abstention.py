import json

import numpy as np
import pytest

from wec import InputError
from wec.evaluation.curves import curves
from wec.prediction.abstention import RISK, Coverage
from wec.prediction.confidence import rounded


def calibrated(rows, random, least=0.5):
    """Two classes, and a confidence that is uniform and exactly right."""
    sure = random.uniform(least, 1, rows)
    return np.column_stack([sure, 1 - sure]), (random.random(rows) > sure).astype(int)


def coverage_of(probabilities, labels):
    classes = {number: {"rows": (labels == number).sum()} for number in range(2)}
    return Coverage(curves(probabilities, labels) | {"classes": classes})


def test_the_tables_match_a_count_by_hand():
    random = np.random.default_rng(0)
    probabilities = random.dirichlet(np.ones(4) / 3, 500).astype(np.float32)
    labels = random.integers(4, size=500)
    found = curves(probabilities, labels)
    predicted, confidence = probabilities.argmax(axis=1), rounded(probabilities.max(axis=1))
    table = found["coverage"]
    assert table["thresholds"][-1] == 0
    for step, threshold in enumerate(table["thresholds"]):
        kept = [(confidence >= threshold) & (predicted == c) for c in range(4)]
        assert table["labelled"][step] == [rows.sum() for rows in kept]
        assert table["right"][step] == [(labels[rows] == c).sum() for c, rows in enumerate(kept)]
    assert len(found["confusion"]) == 12
    for label, guess, rows in found["confusion"]:
        assert rows == ((labels == label) & (predicted == guess)).sum()
    bins = found["reliability"]
    right = np.dot(bins["rows"], bins["accuracy"])
    assert right == pytest.approx((labels == predicted).sum(), abs=0.1)


def test_the_tables_stay_small_with_many_classes():
    random = np.random.default_rng(0)
    probabilities = random.random((5000, 2000), np.float32)
    assert len(json.dumps(curves(probabilities, random.integers(2000, size=5000)))) < 400_000


@pytest.mark.parametrize("rows", [1000, 5000])
def test_the_bound_holds_over_the_search(rows):
    random = np.random.default_rng(0)
    cutoffs = [coverage_of(*calibrated(rows, random)).cutoff(0.9) for _ in range(300)]
    thresholds = np.array([cutoff.threshold for cutoff in cutoffs if cutoff])
    # Above a threshold t, the true precision is (1 + t) / 2, so 0.8 is just enough.
    assert (thresholds < 0.8).sum() <= RISK * len(cutoffs)
    assert len(thresholds) > 150
    assert np.median(thresholds) < 0.93


def test_a_model_just_short_of_the_precision_at_every_threshold_is_rarely_passed():
    random = np.random.default_rng(0)
    passed = 0
    for _ in range(400):
        probabilities, _ = calibrated(2000, random)
        labels = (random.random(2000) > 0.899).astype(int)
        passed += coverage_of(probabilities, labels).cutoff(0.9) is not None
    assert passed <= RISK * 400


def test_a_model_that_is_precise_enough_labels_everything():
    cutoff = coverage_of(*calibrated(3000, np.random.default_rng(0), 0.98)).require(0.95)
    assert (cutoff.threshold, cutoff.coverage) == (0, 1)


def test_a_few_right_rows_prove_little():
    probabilities, _ = calibrated(40, np.random.default_rng(0))
    coverage = coverage_of(probabilities, np.zeros(40, int))
    best = coverage.best_precision()
    assert best == pytest.approx(RISK ** (1 / 40), abs=0.001)
    assert coverage.require(best).coverage == 1
    with pytest.raises(InputError, match=f"cannot reach a precision of 0.98.*at most {best}"):
        coverage.require(0.98)


@pytest.mark.parametrize("precision", [0, 1, 98, -0.5, float("nan")])
def test_a_precision_must_be_a_share(classifier, precision):
    with pytest.raises(InputError, match="above 0 and below 1"):
        classifier.label(["hello"], min_precision=precision)


def test_confidence_is_never_a_flat_one():
    assert rounded(np.array([1, 0.99996, 0.12346])).tolist() == [0.9999, 0.9999, 0.1235]
