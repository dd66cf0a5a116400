"""Retrains of real models on the bundled example."""

import random
from types import SimpleNamespace

import pytest

from wec.data.corpus import Corpus
from wec.settings.run import Run
from wec.target.target import Target
from wec.training.pipeline import pipeline
from wec.training.runner import Given
from wec.training.threads import ThreadRunner
from wec.versions.evidence import gather
from wec.versions.history import Version
from wec.versions.promotion import judge
from wec.versions.seen import Seen, keys_of

RUN = Run.of({"data": "d.csv", "members": ["svm:letters"]})


def corpus_of(rows):
    return Corpus([text for text, _ in rows], Target.of([label for _, label in rows]))


def train(rows):
    corpus, runner = corpus_of(rows), ThreadRunner(1)
    training = pipeline(runner, Given(corpus), RUN)
    runner.run(training.model, training.validation)
    model, validation = runner.result(training.model), runner.result(training.validation)
    return SimpleNamespace(
        parts=(model, corpus, validation),
        seen=Seen.from_bundle(Seen.of(corpus, validation).to_bundle()),
        version=Version("", "", len(rows), model.class_names, RUN.method, {}, {}, None, 1),
    )


@pytest.fixture(scope="module")
def rows(tickets):
    return random.Random(0).sample(list(zip(*tickets, strict=True)), len(tickets[0]))


@pytest.fixture(scope="module")
def current(rows):
    return train(rows[:300])


@pytest.fixture(params=["this release", "an earlier release"])
def retrain(request, current):
    seen = current.seen if request.param == "this release" else Seen(current.seen.keys)

    def retrain(rows, test=None):
        new = train(rows)
        evidence = gather(*new.parts, current.parts[0], seen, test and corpus_of(test), "accuracy")
        return evidence, judge(RUN, new.version, current.version, evidence)

    return retrain


def test_a_few_more_rows_are_promoted_whatever_the_case_of_the_labels(retrain, rows):
    evidence, decision = retrain([(text, label.upper()) for text, label in rows[:305]])
    assert (evidence.added.rows, decision.outcome) == (5, "promoted")


def test_an_export_of_only_the_new_rows_is_held(retrain, rows):
    _, decision = retrain(rows[300:360])
    assert decision.outcome == "held" and "shrank from 300 rows to 60" in decision.verdict("n")


def test_swapped_labels_cannot_hide_behind_a_few_new_rows(retrain, rows):
    swap = {"billing": "bug", "bug": "billing"}
    _, decision = retrain([(text, swap.get(label, label)) for text, label in rows[:305]])
    assert decision.outcome == "held"


def test_near_copies_are_no_evidence(retrain, rows):
    def with_copies(rows):
        long = [(text, label) for text, label in rows if len(text.split()) > 8]
        return rows + [(f"{text} Sent from my phone", label) for text, label in long]

    plain, _ = retrain(rows[:340], test=rows[340:])
    copied, _ = retrain(with_copies(rows[:340]), test=with_copies(rows[250:]))
    assert 35 <= copied.added.rows <= plain.added.rows <= 40
    assert 75 <= copied.test.rows <= plain.test.rows <= 85


def test_a_text_with_other_case_or_digits_is_not_new():
    first, again, other = keys_of(["Order 17 is late", "order 4  IS late", "Order is lost"])
    assert first == again != other
