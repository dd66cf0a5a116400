import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from wec import InputError, WECClassifier, load

CHEAP = ["svm:words", "mnb:words"]


def test_it_learns_and_beats_its_members(classifier):
    scores = classifier.scores_
    assert scores["accuracy"] > 0.7
    assert scores["accuracy"] > max(member["accuracy"] for member in scores["members"].values())
    texts = ["I was charged twice on my card", "the app crashes with an error"]
    assert classifier.predict(texts).tolist() == ["billing", "bug"]


def test_the_likeliest_class_is_the_prediction(classifier, tickets):
    texts = [*tickets[0][:50], "", "🦓"]
    probabilities = classifier.predict_proba(texts)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert np.array_equal(
        classifier.classes_[probabilities.argmax(axis=1)], classifier.predict(texts)
    )
    assert classifier.predict([]).shape == (0,)


def test_dropped_members_are_not_in_the_model(classifier):
    assert len(classifier.members_) < len(classifier.scores_["members"])
    assert classifier.weights_.shape == (len(classifier.members_), 6)
    needed = {name.partition(":")[2] for name in classifier.members_}
    assert set(classifier.model_.representations) == needed


@pytest.mark.parametrize(("preset", "folds"), [("fast", 5), ("paper", 2)])
def test_shuffled_labels_score_at_chance(tickets, preset, folds):
    labels = np.random.default_rng(0).permutation(np.arange(len(tickets[0])) % 4)
    scores = WECClassifier(preset, folds=folds).fit(tickets[0], labels).scores_
    for each in (scores, scores["average"], *scores["members"].values()):
        assert each["accuracy"] == pytest.approx(0.25, abs=0.075)  # 3.5 standard errors


def test_results_do_not_depend_on_threads_or_batches(classifier, tickets):
    texts = tickets[0] * 4
    expected = classifier.predict_proba(texts)
    for jobs in (1, 3):
        assert np.array_equal(
            WECClassifier(n_jobs=jobs).fit(*tickets).predict_proba(texts), expected
        )
    assert classifier.predict_proba(texts[-1:]) == pytest.approx(expected[-1:], abs=1e-5)


def test_a_word_processors_copy_of_the_texts_trains_the_same_model(classifier, tickets):
    texts, labels = tickets
    curled = [text.translate({39: "\u2019", 45: "\u2013", 32: "\u00a0"}) for text in texts]
    expected = classifier.predict_proba(texts)
    assert np.array_equal(WECClassifier().fit(curled, labels).predict_proba(curled), expected)


def test_it_works_with_scikit_learns_tools(tickets):
    texts, labels = pd.Series(tickets[0], index=np.arange(len(tickets[0]))[::-1]), tickets[1]
    model = WECClassifier(members=CHEAP, swarm={"iterations": 2})
    assert clone(model).get_params() == model.get_params()
    pipeline = make_pipeline(FunctionTransformer(lambda column: column.str.lower()), model)
    assert cross_val_score(pipeline, texts, labels, cv=2).min() > 0.5
    grid = GridSearchCV(model, {"members": [["mnb:opening"], CHEAP]}, cv=2, scoring="neg_log_loss")
    assert grid.fit(texts, labels).best_params_ == {"members": CHEAP}
    copy = pickle.loads(pickle.dumps(grid.best_estimator_))
    assert np.array_equal(copy.predict(texts), grid.predict(texts))
    with pytest.raises(NotFittedError):
        model.predict(["text"])


@pytest.mark.parametrize(
    "labels",
    [
        [10, 2],
        [True, False],
        [1.5, -2.0],
        ["007", "7"],
        np.array([10, 2], np.uint8),
        pd.Series(["b", "a"], dtype="category"),
        pd.Series([10, 2], dtype="Int64"),
    ],
    ids=repr,
)
def test_labels_come_back_in_their_own_type(labels, tmp_path):
    texts = ["red apple", "blue sky", "red cherry", "blue sea"]
    doubled = labels * 2 if isinstance(labels, list) else labels.take([0, 1, 0, 1])
    WECClassifier().fit(texts, doubled).save(tmp_path / "m.wec")
    model = load(tmp_path / "m.wec")
    predicted, expected = model.predict(["red", "blue"]).tolist(), np.asarray(labels).tolist()
    assert [(type(p), p) for p in predicted] == [(type(e), e) for e in expected]
    assert model.classes_.tolist() == sorted(expected)


@pytest.mark.parametrize(
    "texts",
    [
        ["我要退款", "请给我退款", "快递太慢", "快递没到", "怎么退款", "我的快递"],
        ["返金してください", "返金はいつ", "配達が遅い", "配達はまだ", "返金希望", "配達希望"],
        ["ขอคืนเงิน", "คืนเงินด้วย", "พัสดุช้า", "พัสดุหาย", "อยากคืนเงิน", "รอพัสดุ"],
        ["😀😀 🎉", "😀 👍", "😡 👎", "😡😡", "😀", "😡"],
        ["a b", "a c", "x y", "x z", "a", "x"],
    ],
)
def test_two_rows_a_class_in_any_script(texts):
    model = WECClassifier().fit(texts[:4], ["one", "one", "two", "two"])
    assert model.predict(texts[4:]).tolist() == ["one", "two"]


@pytest.mark.parametrize("preset", ["fast", "paper"])
def test_a_class_of_one_row_can_be_predicted(tickets, preset):
    rare = "Subpoena from the solicitor regarding litigation"
    members = CHEAP if preset == "paper" else None
    model = WECClassifier(preset, members=members).fit([*tickets[0], rare], [*tickets[1], "legal"])
    assert model.predict([rare, "solicitor regarding litigation"]).tolist() == ["legal", "legal"]
    assert np.mean(model.predict(tickets[0]) == "legal") == 0


def test_by_time_the_score_comes_from_the_newest_rows(tickets):
    texts, labels = tickets
    drifted = labels[:-130] + list(np.roll(labels[-130:], 7))
    dates = pd.date_range("2026-01-01", periods=len(texts))
    scores = WECClassifier(members=CHEAP).fit(texts, drifted, times=dates).scores_
    assert 100 < scores["rows"] <= 130
    assert scores["accuracy"] < 0.3


def test_groups_stop_a_leak():
    names = [chr(0x4E00 + number // 5) * 3 + " " + chr(0x6000 + number) for number in range(300)]
    groups = np.arange(300) // 5
    labels = np.random.default_rng(0).integers(0, 2, 60)[groups]
    model = WECClassifier(members=CHEAP)
    assert model.fit(names, labels).scores_["accuracy"] > 0.95
    assert model.fit(names, labels, groups=groups).scores_["accuracy"] < 0.7


def test_missing_texts_are_empty(classifier):
    probabilities = classifier.predict_proba(
        pd.Series([None, float("nan"), pd.NA, ""], dtype=object)
    )
    assert np.ptp(probabilities, axis=0).max() < 1e-6


@pytest.mark.parametrize(
    ("settings", "texts", "labels", "message"),
    [
        ({}, "one text", ["a"], "Give a list"),
        ({}, np.zeros((2, 3)), ["a", "b"], "Give one column"),
        ({}, [["a"], ["b"]], ["a", "b"], "not a string"),
        ({}, ["a", "b"], ["a"], "2 texts but 1 labels"),
        ({}, ["a", "b"], ["a", None], "Label 1 is missing"),
        ({}, ["a", "b"], ["a", 1], "int and str"),
        ({}, ["a", "b"], ["x", "x"], "at least two classes"),
        ({}, [], [], "no rows"),
        ({}, ["a" * 1_000_001, "b"], ["a", "b"], "past the limit"),
        ({"preset": "quick"}, ["a", "b"], ["a", "b"], "Unknown preset 'quick'"),
        ({"members": ["svm"]}, ["a", "b"], ["a", "b"], "Unknown member 'svm'"),
        ({"members": ["svn:tf"]}, ["a", "b"], ["a", "b"], "Unknown learner 'svn'"),
        ({"folds": 1}, ["a", "b"], ["a", "b"], "Bad setting folds = 1"),
        ({"swarm": {"size": 3}}, ["a", "b"], ["a", "b"], "Unknown setting 'swarm.size'"),
    ],
    ids=range(14),
)
def test_bad_input_is_named(settings, texts, labels, message):
    with pytest.raises(InputError, match=message):
        WECClassifier(**settings).fit(texts, labels)
