import numpy as np

from wec.prediction.abstention import Cutoff
from wec.prediction.rule import DecisionRule

PROBABILITIES = np.array([[0.1, 0.9], [0.6, 0.4], [0.95, 0.05]])
NOTES = [None, None, "empty text"]


def test_by_default_every_text_gets_its_likeliest_class():
    assert DecisionRule().decide(PROBABILITIES, "ab", NOTES) == {
        "prediction": ["b", "a", "a"],
        "confidence": [0.9, 0.6, 0.95],
        "prediction_note": NOTES,
    }


def test_a_cutoff_holds_back_unsure_and_odd_texts():
    probabilities = PROBABILITIES.copy()
    rule = DecisionRule(Cutoff(0.9, 0.5, 0.99, [], [], [0.9, 0.9], []), abstains=True, top_k=3)
    assert list(rule.decide(probabilities, "ab", NOTES).items()) == [
        ("prediction", ["b", None, None]),
        ("confidence", [0.9, 0.6, 0.95]),
        ("prediction_1", ["b", "a", "a"]),
        ("prediction_2", ["a", "b", "b"]),
        ("confidence_2", [0.1, 0.4, 0.05]),
        ("prediction_note", [None, "low confidence", "empty text"]),
    ]
    assert (probabilities == PROBABILITIES).all()
