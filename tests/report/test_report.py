import csv
import os
from copy import copy
from html.parser import HTMLParser

import pytest
from scipy.stats import binomtest

from wec import WECClassifier, load
from wec.data.options import Reading
from wec.data.training_set import read_corpus
from wec.evaluation.scores import evaluate
from wec.model.file import to_bundle
from wec.prediction.abstention import Coverage
from wec.report.advice import advice, warnings
from wec.report.facts import Facts, interval
from wec.report.page import write_report
from wec.store.store import Store
from wec.versions.history import History, Version

MARKUP = '<img src=x onerror="alert(1)"> **b** &amp; {{ 7 }}'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.parts = set(), set(), []
        self.feed(path.read_text("utf-8"))
        self.text = " ".join("".join(self.parts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= dict(attributes).keys()

    def handle_data(self, data):
        self.parts.append(data)


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["text", "label"], *rows])


@pytest.mark.parametrize(("right", "rows"), [(0, 4), (4, 4), (81, 263), (2135, 2189)])
def test_the_interval_is_wilsons(right, rows):
    expected = binomtest(right, rows).proportion_ci(method="wilson")
    assert interval(right / rows, rows) == pytest.approx(tuple(expected), abs=1e-6)


def test_it_opens_with_the_score_and_needs_nothing_else(classifier, tmp_path):
    classifier.report(tmp_path / "report.html")
    page, scores = Page(tmp_path / "report.html"), classifier.scores_
    low, high = interval(scores["accuracy"], scores["rows"])
    order = [
        f"{scores['accuracy']:.1%} accuracy 95% interval {low:.1%} to {high:.1%}",
        "The commonest confusions",
        "What to try next",
        "Precision against coverage",
        "Members against the ensemble",
        "Weights",
        "The swarm's convergence",
        "Confusion matrix",
        "Each class",
        "Reliability",
        "Data warnings",
    ]
    places = [page.text.index(part) for part in order]
    assert places == sorted(places)
    assert not page.tags & {"script", "link", "img", "iframe"}
    assert not page.attributes & {"src", "href"}
    label, guess, rows = scores["confusion"][0]
    assert f"{classifier.classes_[label]} → {classifier.classes_[guess]}: {rows} " in page.text


def test_confusions_and_promises_are_put_in_words(classifier, tmp_path):
    copy(classifier).set_params(min_recall={"billing": 0.8}).report(tmp_path / "report.html")
    text, scores = Page(tmp_path / "report.html").text, classifier.scores_
    label, guess, rows = scores["confusion"][0]
    assert (
        f"{classifier.classes_[label]} is taken for {classifier.classes_[guess]} in {rows}" in text
    )
    best = Coverage(scores).best_precision()
    assert f"is {best:.1%}, with {Coverage(scores).require(best).coverage:.1%} of the rows" in text
    assert "--min-recall billing=0.8" in text


def test_it_names_the_model_and_its_day(classifier, tmp_path):
    classifier.save(tmp_path / "inbox.wec")
    os.utime(tmp_path / "inbox.wec", (10**9, 10**9))
    load(tmp_path / "inbox.wec").report(tmp_path / "r.html")
    assert "inbox.wec Made on 9 September 2001" in Page(tmp_path / "r.html").text

    store = Store.open(str(tmp_path / "store"))
    store.write("models/m.wec", to_bundle(classifier.model_))
    version = Version("models/m.wec", "", 0, [], {}, {}, {}, None, created="2020-02-03T04:05:06Z")
    History(store, "inbox").add(version)
    load("inbox@1", store.root).report(tmp_path / "r.html")
    assert "inbox@1 Made on 3 February 2020" in Page(tmp_path / "r.html").text


def test_test_scores_lead_when_given(classifier, tmp_path):
    texts = ["refund the invoice", "charged twice", "invoice charged", "charged again"]
    test = evaluate(classifier.model_, [(texts, ["billing"] * 3 + ["new"])])
    write_report(classifier.model_, str(tmp_path / "report.html"), test)
    text = Page(tmp_path / "report.html").text
    assert "75.0% accuracy 95% interval 30.1% to 95.4%, on 4 test rows" in text
    assert text.index("on 4 test rows") < text.index("Out of fold") < text.index("held-out rows")
    assert "1 label that training lacked" in text


@pytest.mark.parametrize(
    ("classes", "each", "settings", "times"),
    [
        (2, 1, {}, False),
        (2, 2, {"preset": "paper", "members": ["nb:tf"], "swarm": {"iterations": 0}}, False),
        (3, 10, {}, True),
        (130, 3, {"members": ["mnb:words"]}, False),
    ],
)
def test_any_model_has_a_report(tmp_path, classes, each, settings, times):
    labels = [f"类别{number}" + "长" * (number % 40) for number in range(classes)] * each
    texts = [f"word{label} other{'x' * row}" for row, label in enumerate(labels)]
    model = WECClassifier(**settings).fit(texts, labels, times=range(len(texts)) if times else None)
    model.report(tmp_path / "report.html")
    text = Page(tmp_path / "report.html").text
    assert all(label in text for label in labels)
    assert ("newest rows" in text) == times
    assert ("Only the 100 classes" in text) == (classes > 100)
    assert "nan" not in (tmp_path / "report.html").read_text("utf-8").replace("dominant", "")


def test_advice_and_warnings_follow_the_data(classifier, tickets):
    texts, _ = tickets
    labels = ["tiny" if row % 100 == 0 else "ab"[len(text) % 2] for row, text in enumerate(texts)]
    noise = Facts(WECClassifier(members=["svm:words"]).fit(texts, labels).model_, None)
    sound = Facts(classifier.model_, None)
    assert "not clearly better" in advice(noise)[0].text
    assert not any("not clearly better" in each.text for each in advice(sound))
    assert [each for each in warnings(noise) if "“tiny”" in each] == warnings(noise) != []
    assert warnings(sound) == []


def test_rows_are_quoted_on_request_and_as_typed(wec, tickets, tmp_path):
    texts, labels = tickets
    labels = [MARKUP if label == "billing" else label for label in labels]
    WECClassifier(members=["svm:words"]).fit(texts, labels).save(tmp_path / "m.wec")
    text = "<script>refund</script> *my* invoice, charged twice"
    write_csv(tmp_path / "test.csv", [[text, "bug"], ["reset my password", "account"]])
    for quoted, flags in [(False, []), (True, ["--examples", "5"])]:
        done = wec("report", "m.wec", "-o", "r.html", "--test", "test.csv", *flags)
        assert done.returncode == 0, done.stderr
        page = Page(tmp_path / "r.html")
        assert (text in page.text) == quoted
        assert MARKUP in page.parts
        assert not page.tags & {"script", "img"}


def test_the_command_never_overwrites_the_model(wec, classifier, tmp_path):
    classifier.save(tmp_path / "m.wec")
    assert "would overwrite" in wec("report", "m.wec", "-o", "m.wec").stderr


def test_a_secret_in_a_training_text_is_in_neither_model_nor_report(
    wec, prefect_api, tickets, tmp_path
):
    secret = "hunter2xkcd936"
    texts, labels = tickets
    data = tmp_path / "rows.csv"
    write_csv(data, [[f"My password is {secret}", "account"], *zip(texts, labels, strict=True)])
    with data.open("a") as file:  # rows that the reader has something to say about
        file.write(f"{secret} again,\n{secret} spills, into the next column,account\n")
    assert len(read_corpus([str(data)], Reading()).notes) == 3
    done = wec("train", data, "--folds", "2", "-o", "m.wec", env=prefect_api)
    assert done.returncode == 0, done.stderr
    assert wec("report", "m.wec", "-o", "again.html").returncode == 0
    assert "Left out 1 row without a label" in Page(tmp_path / "again.html").text
    shared = [*tmp_path.rglob("*.html"), *(p for p in tmp_path.rglob("*.wec") if p.is_file())]
    assert len(shared) >= 4
    for path in shared:
        for encoding in ("utf-8", "utf-16-le", "utf-32-le"):
            assert secret.encode(encoding) not in path.read_bytes()

    # The same search does find it where the docs say that a vocabulary is kept.
    listed = WECClassifier(members=["nb:tf"], folds=2).fit([secret, *texts], ["account", *labels])
    listed.save(tmp_path / "tf.wec")
    assert secret.encode() in (tmp_path / "tf.wec").read_bytes()


def test_it_fits_a_phone_even_with_long_names(page, tickets, tmp_path):
    labels = [f"{label}_{'that_is_long_' * 4}" for label in tickets[1]]
    model = WECClassifier(members=["svm:words"], min_recall={labels[0]: 0.8})
    model.fit(tickets[0], labels).report(tmp_path / "r.html")
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto((tmp_path / "r.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    precision = page.get_by_role("columnheader", name="Precision", exact=True).bounding_box()
    assert precision["x"] + precision["width"] <= 360
