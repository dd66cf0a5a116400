import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone

from wec import InputError, WECClassifier, load
from wec.data.options import Reading
from wec.data.training_set import read_corpus
from wec.learners.protocol import Sample
from wec.learners.registry import LEARNERS
from wec.target.calibration import fit_sharpness

SMALL = WECClassifier(members=["svm:words", "mnb:words"], folds=3)


@pytest.mark.parametrize(
    "name",
    ["svm", "nbsvm", "nb", "lr", "rf", "xgb", "tree", "knn", "bagging_rs", "boosting", "head"],
)
def test_the_heavier_of_two_conflicting_labels_wins(name):
    rows = np.arange(120)
    vectors = np.eye(2, dtype=np.float32)[rows % 2]
    labels = rows // 2 % 2
    features = vectors if name == "head" else csr_array(vectors)
    learner = LEARNERS.get(name, {"neighbours": 4} if name == "knn" else None)
    for wanted in ([0, 1], [1, 0]):
        weights = np.where(labels == np.array(wanted)[rows % 2], 1.8, 0.2)
        score = learner.load(learner.fit(Sample(features, rows, labels, 2, 0, weights)))
        assert score(features[:2]).argmax(axis=1).tolist() == wanted


def test_the_calibration_takes_a_weight_as_that_many_rows():
    random = np.random.default_rng(0)
    logits, labels = random.normal(size=(3, 200)).astype(np.float32), random.integers(3, size=200)
    weights = np.where(logits.argmax(axis=0) == labels, 5, 1)
    rows = np.repeat(np.arange(200), weights)
    expected = fit_sharpness(logits[:, rows], labels[rows], 1.0)
    assert fit_sharpness(logits, labels, 1.0, weights) == pytest.approx(expected, rel=1e-4)


def test_equal_weights_change_nothing_and_zero_leaves_a_row_out(tickets):
    texts, labels = tickets
    plain = clone(SMALL).fit(texts, labels)
    weights = [0] + [7] * len(texts)
    weighted = clone(SMALL).fit(["x", *texts], ["gone", *labels], sample_weight=weights)
    assert np.array_equal(weighted.predict_proba(texts), plain.predict_proba(texts))
    assert np.isnan(weighted.oof_probabilities_[0]).all()
    assert np.array_equal(weighted.oof_probabilities_[1:], plain.oof_probabilities_)


@pytest.mark.parametrize("pooling", ["log", "linear"])
def test_a_heavy_class_is_found_more_often(tickets, pooling, tmp_path):
    base = clone(SMALL).set_params(pooling=pooling)
    plain = clone(base).fit(*tickets)
    heavy = clone(base).set_params(class_weight={"billing": 20}).fit(*tickets)
    before, after = (own.scores_["classes"]["billing"] for own in (plain, heavy))
    assert after["recall"] > before["recall"] + 0.05
    assert after["rows"] == before["rows"]
    weights = [20 if label == "billing" else 1 for label in tickets[1]]
    by_row = clone(base).fit(*tickets, sample_weight=weights)
    assert np.array_equal(by_row.oof_probabilities_, heavy.oof_probabilities_)
    heavy.save(tmp_path / "m.wec")
    assert load(tmp_path / "m.wec").class_weight == {"billing": 20}


def test_balanced_weights_lift_a_rare_class(tickets):
    texts, labels = tickets[0], [int(label == "billing") for label in tickets[1]]
    plain = clone(SMALL).fit(texts, labels)
    balanced = clone(SMALL).set_params(class_weight="balanced").fit(texts, labels)
    assert balanced.scores_["classes"]["1"]["recall"] > plain.scores_["classes"]["1"]["recall"]


def test_out_of_fold_probabilities_follow_the_rows_and_classes_given(tickets):
    texts = np.array(tickets[0])
    labels = 5 * np.unique(tickets[1], return_inverse=True)[1]  # 10 sorts before 5 by name
    model = clone(SMALL).fit(texts, labels)
    right = model.classes_[model.oof_probabilities_.argmax(axis=1)] == labels
    assert right.mean() == pytest.approx(model.scores_["accuracy"], abs=0.02)
    order = np.random.default_rng(0).permutation(len(texts))
    shuffled = clone(SMALL).fit(texts[order], labels[order])
    assert np.array_equal(shuffled.oof_probabilities_, model.oof_probabilities_[order])


@pytest.mark.parametrize(
    ("class_weight", "weights", "cause"),
    [
        (None, [1, -1], "Weight 1 is -1"),
        (None, [1, float("nan")], "Weight 1 is nan"),
        (None, [1], "2 texts but 1 weights"),
        (None, [0, 0], "Every weight is zero"),
        ({"c": 2}, None, "no class 'c'"),
        ({"a": 0}, None, "above 0"),
        ("even", None, "'even' is not a number"),
    ],
)
def test_bad_weights_are_refused(class_weight, weights, cause):
    with pytest.raises(InputError, match=cause):
        WECClassifier(class_weight=class_weight).fit(["x", "y"], ["a", "b"], sample_weight=weights)


def test_a_weight_column(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("text,team,n\nmy bill,a,2.5\nno parcel,b,\nold news,c,0\nmy fee,a,1\n")
    corpus = read_corpus([str(path)], Reading(label="team", weight="n"))
    assert (corpus.labels, corpus.weights) == (["a", "b", "a"], [2.5, 1, 1])
    assert "Left out 1 row with a weight of 0." in corpus.notes
    path.write_text("text,team,n\nmy bill,a,1\nno parcel,b,high\n")
    with pytest.raises(InputError, match=r"Row \d of .* has the weight 'high'"):
        read_corpus([str(path)], Reading(label="team", weight="n"))
