"""Boilerplate is removed whether or not training had it, and nothing else is."""

import random

import numpy as np
import pytest

from wec import WECClassifier, load
from wec.evaluation.scores import evaluate
from wec.features.boilerplate.remover import Remover, learn_boilerplate

DISCLAIMER = (
    "This message is confidential and meant for its addressee alone. If you have received it in "
    "error, please notify the sender and delete all copies. We accept no liability for viruses."
)
GREETING = "Dear all, I hope you are well and enjoying the lovely weather. Sorry to bother you!"
RECEIPT = "Dear {name}, we have logged your request under {number} and will answer within two days."
TOPICS = {
    "billing": ["invoice", "refund", "charge", "payment", "fee", "price"],
    "delivery": ["parcel", "courier", "tracking", "package", "depot", "van"],
    "login": ["password", "login", "username", "code", "lock", "token"],
}
FILLERS = [
    "wrong",
    "missing",
    "late",
    "broken",
    "odd",
    "twice",
    "again",
    "stuck",
    "lost",
    "slow",
    "new",
    "old",
]
NAMES = [
    "Anna",
    "Ben",
    "Carla",
    "Dev",
    "Elif",
    "Femi",
    "Greta",
    "Hugo",
    "Ines",
    "Jon",
    "Kaori",
    "Luis",
]


def rows(count, seed):
    draw = random.Random(seed)
    labels = draw.choices(list(TOPICS), k=count)
    words = [draw.sample(TOPICS[label], 2) + draw.sample(FILLERS, 4) for label in labels]
    return [" ".join(draw.sample(own, 6)).capitalize() + "?" for own in words], labels


def receipt(row):
    return RECEIPT.format(name=NAMES[row % len(NAMES)], number=7919 * row)


def remover_of(texts, labels):
    return Remover(learn_boilerplate(texts, np.unique(labels, return_inverse=True)[1]))


TEXTS, LABELS = rows(300, 0)
NEW, NEW_LABELS = rows(60, 1)
ADDITIONS = {
    "before": lambda row, text: f"{DISCLAIMER} {text}",
    "after, on a line of its own": lambda row, text: f"{text}\n{DISCLAIMER}",
    "around": lambda row, text: f"{GREETING} {text} {DISCLAIMER}",
    "in some rows": lambda row, text: f"{[GREETING, DISCLAIMER, ''][row % 3]} {text}".strip(),
    "signed": lambda row, text: f"{GREETING} {NAMES[row % 12]} {NAMES[row % 11]}son {text}",
    "filled in": lambda row, text: f"{receipt(row)} {text}",
}


def added(how, texts):
    return [ADDITIONS[how](row, text) for row, text in enumerate(texts)]


@pytest.fixture(scope="module")
def model():
    return WECClassifier().fit(TEXTS, LABELS)


@pytest.mark.parametrize("how", ADDITIONS)
def test_boilerplate_that_training_had_is_removed(how):
    left = remover_of(added(how, TEXTS), LABELS)(added(how, NEW))
    # A mark that ends every text belongs to the passage that follows it.
    assert [text.rstrip("?") for text in left] == [text.rstrip("?") for text in NEW]


@pytest.mark.parametrize("how", ADDITIONS)
def test_unseen_boilerplate_changes_no_answer(model, how):
    assert np.array_equal(model.predict_proba(added(how, NEW)), model.predict_proba(NEW))


def test_clean_and_wholly_foreign_texts_stay_whole():
    texts = [*NEW, "", " ", DISCLAIMER, "Wo ist mein Paket? Es kam nie an. Danke."]
    assert remover_of(TEXTS, LABELS)(texts) == texts


def test_texts_are_cut_in_the_right_place_after_characters_that_normalising_widens():
    text = (
        f"\ufb01nal \u2026 {GREETING}\nRefund fee \U0001f600 late price charge twice?\n{DISCLAIMER}"
    )
    assert remover_of(TEXTS, LABELS)([text]) == ["Refund fee \U0001f600 late price charge twice?"]


def test_a_long_text_keeps_its_middle_where_training_has_long_texts():
    remover = remover_of([" ".join(rows(80, seed)[0]) for seed in range(20)], [0, 1] * 10)
    short, long = remover([" ".join([GREETING] * times + NEW) for times in (5, 50)])
    assert short == " ".join(NEW)
    assert long.count(GREETING) > 25


def test_a_repeated_text_that_carries_the_label_is_classified():
    replies = [f"{receipt(row)} {DISCLAIMER}" for row in range(60)] + [GREETING] * 40
    labels = [*LABELS, *["automatic"] * 60, *["greeting"] * 40]
    model = WECClassifier().fit(added("before", TEXTS) + replies, labels)
    asked = [f"{receipt(100)} {DISCLAIMER}", GREETING, *added("before", NEW)]
    assert model.predict(asked).tolist() == ["automatic", "greeting", *NEW_LABELS]


def test_a_field_that_tells_the_class_is_kept():
    form = "Sent through the form on our site to queue {} and copied to the archive for a year. {}"
    queue = dict(zip(TOPICS, ["Q1", "Q2", "Q3"], strict=True))
    texts = [form.format(queue[label], text) for text, label in zip(TEXTS, LABELS, strict=True)]
    (left,) = remover_of(texts, LABELS)([form.format("Q2", NEW[0])])
    assert left == f"{NEW[0]} Q2"


def test_an_answer_does_not_depend_on_the_other_rows(model):
    texts = [*added("in some rows", NEW[:9]), "", DISCLAIMER, " ".join(NEW)]
    alone = np.vstack([model.predict_proba([text]) for text in texts])
    assert np.allclose(model.predict_proba(texts), alone, atol=1e-6)


def test_confidence_falls_for_a_text_far_longer_than_any_in_training(model):
    text = " ".join(["Refund fee late?"] * 30)
    whole = model.model_.map(model.model_.combiner.probabilities, [text], keep_boilerplate=True)
    assert model.predict([text]) == ["billing"]
    assert model.predict_proba([text]).max() < whole.max()


def test_a_saved_model_removes_boilerplate_and_holds_none_of_it(tmp_path):
    model = WECClassifier().fit(added("before", TEXTS), LABELS)
    assert any("of the text is boilerplate" in note for note in model.model_.training["notes"])
    model.save(tmp_path / "m.wec")
    assert load(tmp_path / "m.wec").model_.without_boilerplate(added("before", NEW)) == NEW
    assert not any(b"addressee" in array.tobytes() for array in model.model_.boilerplate.values())


def test_a_training_text_with_boilerplate_counts_as_a_copy(model):
    scores = evaluate(model.model_, [(added("around", TEXTS[:20]), LABELS[:20])])
    assert scores["overlap"]["copies"] == 20


def test_an_explanation_points_into_the_text_and_skips_the_boilerplate(model):
    text = f"{GREETING} Refund fee late again? {DISCLAIMER}"
    explanation = model.explain(text)
    spans = [span for word in explanation.words_for for span in word.spans]
    assert {"Refund", "fee"} <= {text[start:end] for start, end in spans}
    assert {word.word for word in explanation.words_for + explanation.words_against} <= {
        *["Refund", "fee", "late", "again", "?"]
    }


@pytest.mark.parametrize("settings", [{"keep_boilerplate": True}, {"preset": "paper"}])
def test_texts_can_be_read_whole(settings):
    model = WECClassifier(members=["mnb:words"], folds=2, **settings).fit(TEXTS, LABELS).model_
    assert model.without_boilerplate(added("before", NEW)) == added("before", NEW)


@pytest.mark.parametrize("texts", [["", ""], ["a", "b"], ["\ud800 a b c d e f", "?"]])
def test_the_smallest_corpora_have_no_boilerplate(texts):
    assert remover_of(texts, [0, 1])(texts) == texts
