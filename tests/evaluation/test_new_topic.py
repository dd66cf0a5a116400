import numpy as np

from wec.evaluation.drift import Tally, drift
from wec.evaluation.new_topic import WordTally


def tally(rows, unfamiliar):
    return Tally([rows], 0.9 * rows, 0.81 * rows, unfamiliar)


def test_only_a_clear_rise_of_unfamiliar_texts_is_drift():
    training = tally(1000, 30)
    assert not any(drift(training, tally(*now), "a") for now in [(20, 2), (5000, 0), (5000, 200)])
    (line,) = drift(training, tally(1000, 150), "a")
    assert "from 3.0% to 15.0%" in line and "no one new topic" in line


def test_a_topic_is_what_only_the_unfamiliar_texts_share():
    texts = ["please stake my Bitcoin"] * 3 + ["please refund my order"] * 20
    shard = WordTally.of(texts, np.arange(23) < 3)
    assert not shard.topic(3, 20)
    assert (shard + shard).topic(6, 40) == ["stake", "bitcoin"]
