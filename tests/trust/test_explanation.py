import json
from dataclasses import asdict

import numpy as np
import pytest

from wec import WECClassifier
from wec.model.model import Model
from wec.trust.explanation import MAX_CHARACTERS, MAX_TRIALS, without, word_spans

TEXT = "Hello team, I was charged twice and want a refund"


@pytest.mark.parametrize("settings", [{}, {"preset": "paper", "members": ["nb:tf", "lr:tfidf"]}])
def test_removing_the_top_words_hurts_far_more_than_removing_random_ones(tickets, settings):
    texts, _ = tickets
    seen = [row for row in range(len(texts)) if row % 5]
    model = WECClassifier(folds=3, **settings).fit(*([own[r] for r in seen] for own in tickets))
    random = np.random.default_rng(0)
    drops = []
    for text in texts[::5]:
        found = model.explain(text, top=2)
        top = [span for word in found.words_for for span in word.spans]
        spans = word_spans(text)
        chance = [spans[at] for at in random.choice(len(spans), len(top), replace=False)]
        column = model.classes_.tolist().index(found.prediction)
        after = model.predict_proba([without(text, top), without(text, chance)])[:, column]
        drops.append(found.confidence - after)
    by_top, by_chance = np.mean(drops, axis=0)
    print(f"Confidence falls by {by_top:.3f}, against {by_chance:.3f}.")
    assert by_top > max(0.3, 3 * by_chance)


def test_an_effect_is_the_change_in_log_odds(classifier):
    text = "Refund my parcel, refund it"
    found = classifier.explain(text)
    column = classifier.classes_.tolist().index(found.prediction)
    model = classifier.model_  # effects are those before the correction for unfamiliar texts
    whole, rest = model.map(model.combiner.probabilities, [text, "my parcel, it"])[:, column]
    word = next(w for w in found.words_for + found.words_against if w.word == "Refund")
    assert word.spans == [(0, 6), (18, 24)]
    expected = np.log(whole / (1 - whole)) - np.log(rest / (1 - rest))
    assert word.effect == pytest.approx(expected, abs=0.002)
    assert found.words_against


def test_each_member_has_a_vote(classifier):
    found = classifier.explain(TEXT)
    assert found.prediction == "billing"
    assert [vote.member for vote in found.members] == classifier.members_
    assert sum(vote.weight for vote in found.members) == pytest.approx(1, abs=0.001)
    assert "billing" in [vote.vote for vote in found.members]
    assert all((v.support == v.confidence) == (v.vote == "billing") for v in found.members)


def test_words_are_cut_in_any_script():
    text = "Don't 退款 cafe\u0301s नमस्ते น้ำ 👍🏽!"
    words = [text[start:end] for start, end in word_spans(text)]
    assert words == ["Don", "'", "t", "退", "款", "cafe\u0301s", "नमस्ते", "น้", "ำ", "👍", "🏽", "!"]


def test_an_unspaced_script_is_explained():
    places = ["北京", "上海", "今天", "明天", "昨晚", "周末"]
    texts = [f"{a}{b}{word}消息" for word in "球股" for a in places for b in places]
    model = WECClassifier().fit(texts, ["体育"] * 36 + ["财经"] * 36)
    found = model.explain("上海明天股消息")
    assert (found.prediction, found.words_for[0].word) == ("财经", "股")


def test_a_long_text_takes_bounded_work_and_its_word_is_still_found(classifier, monkeypatch):
    filler = [f"zq{number}x" for number in range(30_000)]
    text = " ".join([*filler[:700], "invoice", *filler[700:]])
    sizes, probabilities = [], Model.probabilities

    def counting(model, texts, threads=None):
        sizes.extend(map(len, texts))
        return probabilities(model, texts, threads)

    monkeypatch.setattr(Model, "probabilities", counting)
    found = classifier.explain(text)
    assert found.truncated
    assert "invoice" in [word.word for word in found.words_for[:2] + found.words_against[:2]]
    assert sum(sizes) <= len(text) + (2 * MAX_TRIALS + 2) * MAX_CHARACTERS


def test_an_empty_text_has_no_words(classifier):
    found = classifier.explain("")
    assert (found.note, found.words_for, found.words_against) == ("empty text", [], [])


def test_the_command_agrees_with_the_library(wec, model_path, classifier):
    done = wec("explain", model_path, "-", "--json", stdin=TEXT)
    assert json.loads(done.stdout) == json.loads(json.dumps(asdict(classifier.explain(TEXT))))


def test_the_terminal_shows_labels_as_typed(wec, tickets, tmp_path):
    texts, labels = tickets
    labels = ["[red]b\x1b[2J" if label == "billing" else label for label in labels]
    WECClassifier(members=["svm:words"]).fit(texts, labels).save(tmp_path / "m.wec")
    shown = wec("explain", "m.wec", TEXT).stdout
    assert shown.count("[red]b\\x1b[2J") == 2
    assert "charged" in shown
