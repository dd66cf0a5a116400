import csv
from dataclasses import replace

import numpy as np
import pytest

from wec import InputError, WECClassifier, load
from wec.data.options import Reading
from wec.evaluation.scores import evaluate
from wec.model.prototypes import ngram_length
from wec.prediction.labelling import Labeller

WORDS = ["my", "the", "is", "and", "you", "it", "hello", "what", "not", "please"]
STRANGE = "Tell me a joke about penguins."


def test_common_words_are_unfamiliar_and_tickets_are_not(classifier, tickets_csv):
    with tickets_csv.with_name("new_tickets.csv").open(encoding="utf-8") as file:
        usual = classifier.label([row["text"] for row in csv.DictReader(file)], scores=True)
    assert usual["prediction_note"] == [None] * 10
    assert min(usual["familiarity"]) > 0.5 and max(usual["confidence"]) < 0.999

    strange = classifier.label([*WORDS, STRANGE], scores=True, min_precision=0.8)
    assert strange["prediction_note"] == ["unfamiliar"] * 11
    assert strange["prediction"] == [None] * 11
    assert max(strange["familiarity"] + strange["confidence"]) < 0.5


def test_few_new_rows_are_unfamiliar_and_short_ones_are_calibrated(tickets):
    texts, labels = map(np.array, tickets)
    held = np.arange(len(texts)) % 3 == 0
    model = WECClassifier().fit(texts[~held], labels[~held])
    assert model.label(texts[held])["prediction_note"].count("unfamiliar") < 0.07 * held.sum()
    for words in 1, 2, 4:
        short = [" ".join(text.split()[:words]) for text in texts[held]]
        confidence = model.predict_proba(short).max(axis=1).mean()
        assert confidence == pytest.approx(model.score(short, labels[held]), abs=0.12)


def test_the_likeliest_class_stays_the_same(classifier, tickets):
    texts = [text[:size] for text in tickets[0][:60] for size in (0, 3, 12, 200)]
    before = replace(classifier.model_, familiarity={}).probabilities(texts)
    after = classifier.model_.probabilities(texts)
    assert (before.argmax(axis=1) == after.argmax(axis=1)).all()
    np.testing.assert_allclose(after.sum(axis=1), 1)


def test_a_saved_model_marks_a_file_s_rows(model_path, classifier, tmp_path):
    model = load(model_path)
    assert model.label(WORDS, scores=True) == classifier.label(WORDS, scores=True)
    (tmp_path / "in.csv").write_text("text\nI was charged twice for my order\nmy\n")
    Labeller(model.model_).label_files([f"{tmp_path}/in.csv"], f"{tmp_path}/out.csv", Reading())
    with (tmp_path / "out.csv").open(encoding="utf-8") as file:
        assert [row["prediction_note"] for row in csv.DictReader(file)] == ["", "unfamiliar"]


def test_examples_of_no_class_set_the_threshold(tickets):
    random = np.random.default_rng(0)
    junk = [
        " ".join("".join(random.choice(list("aeioubdklmz"), 6)) for _ in range(5)) + " my order"
        for _ in range(60)
    ]
    texts, labels = tickets[0] + junk[:40], tickets[1] + ["junk"] * 40
    model = WECClassifier(other="junk").fit(texts, labels)
    new = [*junk[40:], "my", "I was charged twice for my order"]
    expected = ["junk"] * 21 + ["billing"]
    assert model.predict(new).tolist() == expected
    assert model.label(new)["prediction_note"] == ["unfamiliar"] * 21 + [None]
    assert evaluate(model.model_, [(new, expected)])["accuracy"] == 1
    assert model.scores_["classes"]["junk"]["recall"] > 0.9
    with pytest.raises(InputError, match="There is no class 'spam'"):
        WECClassifier(other="spam").fit(texts, labels)


@pytest.mark.parametrize("other", [None, "b"])
@pytest.mark.parametrize("texts", [["x", "y"], ["!", "?", "!", "?"], ["same text"] * 4])
def test_a_handful_of_rows_still_gives_probabilities(texts, other):
    model = WECClassifier(other=other).fit(texts, ["a", "b"] * (len(texts) // 2))
    np.testing.assert_allclose(model.predict_proba([*texts, "", "new words"]).sum(axis=1), 1)


def test_ideographs_make_shorter_ngrams(tickets):
    ideographs = "".join(map(chr, range(0x4E00, 0x4E00 + 390)))
    assert (ngram_length(tickets[0]), ngram_length([ideographs])) == (4, 2)
