import csv
import io
from copy import copy
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from wec import InputError, WECClassifier, load
from wec.evaluation.curves import curves
from wec.prediction.abstention import RISK
from wec.prediction.promises import find_rule
from wec.prediction.recall import held_out_arrays
from wec.settings.rule import RuleOptions

NAMES = ["large", "middle", "rare"]
TEXTS = ["I was charged twice, please refund the payment", "please help", "my order", ""]


def drawn(rows, random):
    """Probabilities and labels. The rare class is the hardest to tell."""
    labels = random.choice(3, rows, p=[0.7, 0.2, 0.1])
    logits = 1.5 * (random.normal(size=(rows, 3)) + np.eye(3)[labels] * [3, 2.5, 1.8])
    shares = np.exp(logits) * [0.2, 0.1, 0.5]
    return shares / shares.sum(axis=1, keepdims=True), labels


def rule_for(random, rows=3000, **asked):
    probabilities, labels = drawn(rows, random)
    sizes = {name: {"rows": (labels == at).sum()} for at, name in enumerate(NAMES)}
    model = SimpleNamespace(
        class_names=NAMES,
        training={"scores": curves(probabilities, labels) | {"classes": sizes}},
        held_out=held_out_arrays(probabilities, labels, np.arange(rows)),
    )
    return find_rule(model, RuleOptions.of(asked))


@pytest.fixture(scope="module")
def outcome():
    """Each class's precision and recall under a rule on fresh rows, and the overall precision."""
    probabilities, labels = drawn(30_000, np.random.default_rng(1))

    def measure(rule):
        table = rule.decide(probabilities, range(3), [None] * len(labels))
        given = np.array([-1 if own is None else own for own in table["prediction"]])
        right = np.bincount(labels[given == labels], minlength=3)
        labelled = np.bincount(given[given >= 0], minlength=3)
        return right / labelled.clip(1), right / np.bincount(labels), right.sum() / labelled.sum()

    return measure


def test_a_promise_for_each_class_holds_where_the_overall_one_does_not(outcome):
    random = np.random.default_rng(0)
    assert outcome(rule_for(random, min_precision=0.9))[0][2] < 0.8
    found = np.array([outcome(rule_for(random, min_class_precision=0.8))[:2] for _ in range(40)])
    precisions, recalls = found[:, 0], found[:, 1]
    assert ((precisions < 0.8) & (recalls > 0)).mean(axis=0).max() <= RISK
    assert np.median(recalls, axis=0).min() > 0.2


def test_a_named_class_alone_is_held_to_its_precision(outcome):
    rule = rule_for(np.random.default_rng(0), min_class_precision=["Rare=0.8"])
    assert rule.cutoff.thresholds[:2] == [0, 0]
    assert outcome(rule)[0][2] >= 0.8


def test_recall_holds_and_is_not_overdone(outcome):
    random = np.random.default_rng(0)
    recalls = [outcome(rule_for(random, min_recall={"rare": 0.95}))[1][2] for _ in range(60)]
    assert np.mean(np.array(recalls) < 0.95) <= 2 * RISK
    assert np.median(recalls) < 0.98


def test_promises_hold_together(outcome):
    asked = {"min_recall": {"rare": 0.9, "middle": 0.7}, "min_class_precision": 0.995}
    rule = rule_for(np.random.default_rng(0), 20_000, min_precision=0.8, **asked)
    precisions, recalls, overall = outcome(rule)
    assert (recalls[1:] >= [0.7, 0.9]).all()
    assert precisions[0] >= 0.995
    assert overall >= 0.8


def test_a_class_that_cannot_prove_its_precision_is_never_given(outcome):
    rule = rule_for(np.random.default_rng(0), min_class_precision=0.99)
    assert outcome(rule)[1][2] == 0
    assert "'rare'" in rule.describe(NAMES)[-1]


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"min_class_precision": {"rare": 0.99}}, "precision of 0.99 for 'rare'.*at most"),
        ({"min_class_precision": 0.9999}, "for any class"),
        ({"min_recall": {"rare": 0.999}}, "recall of 0.999 for 'rare'.*at most"),
        ({"min_recall": {"rare": 0.97}, "min_precision": 0.99}, "precision of 0.99,"),
        ({"min_recall": {"other": 0.9}}, "no class 'other'"),
        ({"min_recall": ["rare"]}, "'rare' is not a number"),
        ({"min_recall": ["rare=95"]}, "minimum recall is 95"),
        ({"min_confidence": 2}, "minimum confidence is 2"),
    ],
)
def test_what_cannot_be_promised_is_refused(asked, cause):
    with pytest.raises(InputError, match=cause):
        rule_for(np.random.default_rng(0), **asked)


def test_a_class_given_for_recall_comes_first_and_is_marked():
    rule = replace(rule_for(np.random.default_rng(0), min_recall={"rare": 0.95}), top_k=2)
    table = rule.decide(np.array([[0.55, 0, 0.45]] * 2), NAMES, [None, "empty text"])
    assert table["prediction"] == ["rare", "large"]
    assert (table["confidence"][0], table["prediction_2"][0]) == (0.45, "large")
    assert table["prediction_note"] == ["given for recall", "empty text"]


def test_a_plain_threshold_and_every_probability(classifier):
    table = classifier.label(TEXTS, min_confidence=0.8, scores=True)
    assert [own is None for own in table["prediction"]] == [c < 0.8 for c in table["confidence"]]
    assert len(set(table["prediction"])) > 1
    shown = np.array([table[f"probability_{name}"] for name in classifier.classes_]).T
    assert shown == pytest.approx(classifier.predict_proba(TEXTS), abs=1e-4)


def test_an_earlier_model_has_class_precision_but_no_recall(classifier):
    earlier = replace(classifier.model_, held_out={})
    assert find_rule(earlier, RuleOptions(min_class_precision=0.6)).cutoff.coverage > 0
    with pytest.raises(InputError, match="earlier release"):
        find_rule(earlier, RuleOptions(min_recall={"billing": 0.8}))


def test_a_saved_rule_applies_until_it_is_overridden(classifier, wec, tmp_path):
    rule = {"min_recall": {"billing": 0.8}, "min_confidence": 0.9}
    copy(classifier).set_params(**rule).save(tmp_path / "m.wec")
    loaded, expected = load(tmp_path / "m.wec"), classifier.label(TEXTS, **rule)
    assert loaded.label(TEXTS) == expected != classifier.label(TEXTS)
    assert loaded.label(TEXTS, saved_rule=False) == classifier.label(TEXTS)
    looser = classifier.label(TEXTS, **rule | {"min_confidence": 0.1})
    assert loaded.label(TEXTS, min_confidence=0.1) == looser

    done = wec("predict", "m.wec", "-", "--scores", stdin="\n".join(TEXTS) + "\n")
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [row["prediction"] or None for row in rows] == expected["prediction"]
    assert rows[0]["probability_billing"] == rows[0]["confidence"]
    assert "'billing' is given from a probability of" in done.stderr


def test_a_rule_out_of_reach_keeps_the_fit_but_is_not_saved(tickets, tmp_path):
    with pytest.warns(UserWarning, match="cannot be met"):
        model = WECClassifier(members=["mnb:words"], min_precision=0.999).fit(*tickets)
    with pytest.raises(InputError, match="cannot be met"):
        model.save(tmp_path / "m.wec")
    model.set_params(min_precision=0.5).save(tmp_path / "m.wec")
    assert load(tmp_path / "m.wec").min_precision == 0.5
