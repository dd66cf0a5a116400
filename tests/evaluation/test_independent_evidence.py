"""Copies must not flatter a score, in the training rows or in a test file."""

from dataclasses import replace

import numpy as np
import pytest

from wec import InputError, WECClassifier, load
from wec.evaluation.notes import overlap_notes
from wec.evaluation.scores import evaluate, shown_splits
from wec.report.page import write_report

AUTOMATIC = "I am away until Monday and will answer when I am back"


def noise(rows, seed):
    """Texts that say nothing of their labels, so an honest score is about 50%."""
    letters = np.random.default_rng(seed).integers(97, 123, size=(rows, 10, 6))
    texts = [" ".join("".join(map(chr, word)) for word in text) for text in letters]
    return texts, ["a", "b"] * (rows // 2)


def fit(texts, labels, **columns):
    return WECClassifier(members=["svm:words"]).fit(texts, labels, **columns)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("copies") / "m.wec"
    fit(*noise(200, 0)).save(path)
    return load(path).model_


@pytest.mark.parametrize("column", [None, "groups", "times"])
def test_replies_neither_raise_the_score_nor_promise_a_precision(column):
    texts, labels = noise(300, 0)
    texts += [f"Fwd: {text}" for text in texts] + [f"{text} Thanks, Ann" for text in texts]
    values = np.random.default_rng(0).integers(30, size=900)
    fitted = fit(texts, labels * 3, **({column: values} if column else {}))
    assert fitted.scores_["accuracy"] < 0.6
    assert "of other rows: 600 of 900." in fitted.model_.training["notes"][0]
    with pytest.raises(InputError, match="cannot reach"):
        fitted.label(texts[:1], min_precision=0.95)


@pytest.mark.parametrize("label", ["a", "automatic"])
def test_identical_replies_count_once(label):
    texts, labels = noise(300, 0)
    fitted = fit(texts + [AUTOMATIC] * 700, labels + [label] * 700)
    scores, notes = fitted.scores_, " ".join(fitted.model_.training["notes"])
    assert (scores["rows"], scores["copies"]) == (301, 699)
    assert scores["accuracy"] < 0.6
    assert f"700 rows (70%), most often labelled '{label}'" in notes
    assert ("cannot be held out" in notes) == (label == "automatic")
    assert fitted.predict([AUTOMATIC]).tolist() == [label]
    with pytest.raises(InputError, match="cannot reach"):
        fitted.label(texts[:1], min_precision=0.95)


def test_a_class_that_is_hardly_ever_found_is_named():
    texts, _ = noise(300, 0)
    notes = fit(texts, ["rare"] * 6 + ["usual"] * 294).model_.training["notes"]
    assert "hardly ever found (recall under 20%): 'rare'. Label more rows" in notes[-1]


@pytest.mark.parametrize("size", [1000, 4])
def test_a_test_file_leads_with_its_new_rows(model, size, tmp_path):
    (seen, _), (fresh, labels) = noise(200, 0), noise(40, 1)
    texts = [*[AUTOMATIC] * 10, *seen[:100], *(f"{text} Thanks" for text in seen[100:]), *fresh]
    names = ["a"] * 10 + ["a", "b"] * 100 + labels[:-1] + ["unseen"]
    batches = [(texts[at : at + size], names[at : at + size]) for at in range(0, 250, size)]
    test = evaluate(model, batches)
    assert test["overlap"] == {"copies": 100, "near_copies": 100, "repeats": 9, "share_checked": 1}
    right = model.probabilities(texts).argmax(axis=1) == ["ab".find(name) for name in names]
    assert test["accuracy"] == right.mean()
    assert test["rest"]["accuracy"] == right[[0, *range(210, 250)]].mean()
    assert list(shown_splits(test)) == ["new test", "all test"]
    write_report(model, str(tmp_path / "r.html"), test)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert f"wec report: {test['rest']['accuracy']:.1%} accuracy" in page
    assert f"on the 41 new test rows, and {test['accuracy']:.1%} on all" in page


def test_a_test_file_of_copies_does_not_lead_the_report(model, tmp_path):
    test = evaluate(model, [noise(200, 0)])
    assert (test["accuracy"], test["rest"]) == (1, None)
    write_report(model, str(tmp_path / "r.html"), test)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert f"wec report: {model.training['scores']['accuracy']:.1%} accuracy" in page
    assert "No test row is new" in page


def test_a_model_without_fingerprints_says_that_overlap_was_not_checked(model):
    test = evaluate(replace(model, fingerprints=None), [noise(200, 0)])
    assert shown_splits(test) == {"test": test}
    assert "was not checked" in overlap_notes(test)[0]
