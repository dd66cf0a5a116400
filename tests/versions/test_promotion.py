"""The rule, on made-up evidence. The current version has 1,000 rows of the classes a and b."""

from dataclasses import replace

import pytest
from fixtures.versions import RUN, put_forward, version

from wec.versions.comparison import Comparison
from wec.versions.evidence import Evidence
from wec.versions.history import History
from wec.versions.promotion import judge

BETTER, AS_GOOD = Comparison(500, 0.9, 0.5, 0.02), Comparison(500, 0.89, 0.9, 0.01)
UNCLEAR, WORSE = Comparison(500, 0.88, 0.9, 0.02), Comparison(500, 0.8, 0.9, 0.02)
NOTHING = Evidence(Comparison(), Comparison(), Comparison(), 0, {})


def verdict(new, evidence, run=RUN):
    current = replace(version(1), number=1, settings={"seed": 0})
    decision = judge(run, replace(current, **new), current, replace(NOTHING, **evidence))
    return decision.outcome, " ".join(decision.reasons)


@pytest.mark.parametrize(
    ("new", "evidence", "reason"),
    [
        ({}, {"test": UNCLEAR}, "too thin to show that it is not 3 points worse"),
        ({}, {"added": replace(BETTER, rows=49)}, "No comparison has 50 rows"),
        ({}, {"test": WORSE, "shared": BETTER, "unchanged": 1000}, "significantly worse"),
        ({}, {"shared": WORSE, "added": replace(BETTER, rows=900)}, "significantly worse"),
        ({}, {"test": replace(UNCLEAR, new=0.86), "shared": AS_GOOD}, "over 3 points worse"),
        ({}, {"shared": AS_GOOD, "added": WORSE}, "significantly worse"),
        ({}, {"shared": UNCLEAR, "added": replace(BETTER, rows=200)}, "too thin"),
        ({}, {"shared": UNCLEAR, "unchanged": 890}, "too thin"),
        ({"rows": 1200}, {"shared": UNCLEAR, "unchanged": 1000}, "too thin"),
        ({"settings": {"seed": 1}}, {"shared": UNCLEAR, "unchanged": 1000}, "too thin"),
        ({"rows": 740}, {"test": AS_GOOD}, "shrank from 1,000 rows to 740"),
        ({}, {"shared": AS_GOOD, "sizes": {"b": [100, 40]}}, "'b' shrank from 100 rows to 40"),
        ({"classes": ["a", "c"]}, {"test": BETTER}, "have vanished: 'b'"),
    ],
)
def test_each_reason_to_hold_a_version(new, evidence, reason):
    outcome, reasons = verdict(new, evidence)
    assert outcome == "held" and reason in reasons


@pytest.mark.parametrize(
    ("new", "evidence"),
    [
        ({}, {"test": AS_GOOD}),
        ({}, {"test": UNCLEAR, "shared": AS_GOOD}),
        ({}, {"added": AS_GOOD}),
        ({}, {"shared": Comparison(10**6, 0.89, 0.9, 0.001)}),
        ({"settings": {"seed": 0, "from_a_later_release": True}}, {"unchanged": 1000}),
        ({"rows": 1005}, {"shared": UNCLEAR, "unchanged": 1000}),
        ({"rows": 300, "validation": {"accuracy": 0.5}}, {"test": BETTER, "shared": WORSE}),
        ({"classes": ["A", "B", "c"]}, {"shared": AS_GOOD, "sizes": {"b": [10, 2]}}),
    ],
)
def test_each_way_to_be_promoted(new, evidence):
    assert verdict(new, evidence)[0] == "promoted"


def test_the_margin_is_a_setting():
    strict = RUN.model_copy(update={"promotion_margin": 0.01})
    assert verdict({}, {"test": AS_GOOD}, strict)[0] == "held"


def test_a_current_version_that_cannot_be_read_stays(store):
    history = History(store, "n")
    put_forward(history, version(1))
    assert "Version 1 cannot be read" in put_forward(history, version(2), None).reasons[0]
    assert history.last_promotion().version == 1
