import pytest
from fixtures.versions import AS_GOOD, put_forward, version

from wec.settings.run import changed
from wec.versions.comparison import Comparison
from wec.versions.history import History


@pytest.mark.parametrize(
    ("candidate", "comparison", "reason"),
    [
        (version(2), Comparison(200, 0.8, 0.9, 0.004), "significantly worse"),
        (version(2), Comparison(49, 1.0, 0.9, 1.0), "too thin: 49 rows that version 1 never saw"),
        (version(2, classes=["a", "c"]), AS_GOOD, "have vanished: 'b'"),
        (version(2, accuracy=0.84), AS_GOOD, "84.0% is far below the 90.0%"),
        (version(2), None, "Version 1 cannot be read"),
    ],
)
def test_each_reason_to_hold_a_model_back(store, candidate, comparison, reason):
    history = History(store, "n")
    put_forward(history, version(1))
    decision = put_forward(history, candidate, comparison)
    assert decision.outcome == "held"
    assert [reason in each for each in decision.reasons] == [True]
    assert history.last_promotion().version == 1


def test_a_little_worse_by_chance_is_promoted(store):
    history = History(store, "n")
    put_forward(history, version(1))
    candidate = version(2, accuracy=0.88, classes="abc")
    assert put_forward(history, candidate, Comparison(50, 0.88, 0.9, 0.3)).outcome == "promoted"


def test_other_parameters_are_those_that_bear_on_the_model():
    usual = {"data": ["a.csv"], "folds": "3", "store": "x"}
    assert changed({"data": "a.csv", "folds": 3, "seed": None, "promote": True}, usual) == []
    assert changed({"data": "b.csv", "folds": 3, "preset": "paper"}, usual) == ["data", "preset"]
