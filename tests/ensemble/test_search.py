import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics

from wec.ensemble.objective import decide
from wec.ensemble.search import search
from wec.ensemble.support import SupportMatrix
from wec.evaluation.validation import validate
from wec.settings.method import Settings
from wec.target.calibration import fit_sharpness
from wec.target.metrics import Counts


def simulated(rows, classes, skills, seed, shares=None):
    """Members that see the true class through noise of their own."""
    random = np.random.default_rng(seed)
    labels = np.concatenate([np.arange(classes), random.choice(classes, rows - classes, p=shares)])
    logits = random.normal(size=(rows, len(skills), classes))
    logits[np.arange(rows), :, labels] += skills
    places, margins = np.arange(rows), np.ones(len(skills), bool)
    every = np.ones(rows, bool)
    return SupportMatrix(
        logits.astype(np.float32), margins, places, labels, places % 4, every, every
    )


def fitted(support, **settings):
    return search(support, Settings.of(settings).search, seed=0)[0]


def score(combiner, support, metric="accuracy"):
    predicted = combiner.probabilities(support.logits).argmax(axis=1)
    return Counts.of(support.labels, predicted, support.logits.shape[2]).score(metric)


@pytest.mark.parametrize(("rows", "classes"), [(1500, 150), (100, 5)])
def test_weights_hold_on_new_rows_with_many_classes_or_few_rows(rows, classes):
    skills = [2.0, 1.5, 0.0, 0.0]
    combiner = fitted(simulated(rows, classes, skills, seed=0))
    new = simulated(4000, classes, skills, seed=1)
    ideal = np.einsum("rmc,m->rc", new.logits, skills).argmax(axis=1)
    assert score(combiner, new) > np.mean(ideal == new.labels) - 0.03
    assert combiner.weights.min() >= 0
    assert combiner.weights.max() <= 1


def test_a_noisy_copy_and_pure_noise_get_no_weight():
    support = simulated(3000, 4, [2.0, 1.5, 0.0, 0.0], seed=0)
    support.logits[:, 2] = support.logits[:, 0] + 2 * support.logits[:, 2]  # a noisy copy
    assert fitted(support).weights.any(axis=1).tolist() == [True, True, False, False]


@pytest.mark.parametrize("pooling", ["log", "linear"])
@pytest.mark.parametrize("metric", ["macro_f1", "balanced_accuracy"])
def test_the_metric_sets_the_objective(metric, pooling):
    old, new = (simulated(4000, 3, [1.0, 0.8], seed, [0.9, 0.07, 0.03]) for seed in (0, 1))
    for_metric, for_accuracy = (
        fitted(old, metric=metric, pooling=pooling),
        fitted(old, pooling=pooling),
    )
    assert score(for_metric, new, metric) > score(for_accuracy, new, metric)
    assert score(for_accuracy, new) > score(for_metric, new)


def test_probabilities_are_calibrated():
    old, new = (simulated(5000, 6, [1.5, 1.0], seed) for seed in (0, 1))
    combiner = fitted(old)
    confidence = combiner.probabilities(new.logits).max(axis=1)
    assert confidence.mean() == pytest.approx(score(combiner, new), abs=0.02)


def test_sharpness_recovers_a_known_temperature():
    random = np.random.default_rng(0)
    logits = random.normal(size=(5, 20_000))
    labels = (softmax(2.5 * logits, axis=0).cumsum(axis=0) < random.random(20_000)).sum(axis=0)
    assert fit_sharpness(logits, labels, 1.0) == pytest.approx(2.5, rel=0.03)


def test_the_score_comes_from_rows_that_the_weights_never_saw():
    noise = simulated(200, 4, [0.0] * 10, seed=0)
    settings = Settings.of({"preset": "paper"}).search
    names = [str(number) for number in range(10)]
    reported = validate(noise, False, settings, 0, names, names[:4]).scores["accuracy"]
    assert reported == pytest.approx(0.25, abs=0.06)  # two standard errors
    assert score(search(noise, settings, 0)[0], noise) > 0.25 + 0.09


def test_the_swarms_kernel_agrees_with_numpy():
    random = np.random.default_rng(0)
    votes = random.normal(size=(7, 3, 700)).astype(np.float32)
    weights, bias = random.random((5, 3, 7), np.float32), random.random(7, np.float32)
    expected = (np.einsum("cmr,pmc->prc", votes, weights) + bias).argmax(axis=2)
    assert np.array_equal(decide(votes, weights, bias), expected)


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
def test_metrics_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    labels, predicted = random.integers(0, 4, 80), random.integers(1, 5, 80)
    assert Counts.of(labels, predicted, 7).scores() == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(labels, predicted),
            "macro_f1": metrics.f1_score(labels, predicted, average="macro"),
            "balanced_accuracy": metrics.balanced_accuracy_score(labels, predicted),
        }
    )
