import csv

import numpy as np
import pytest

from flows.train import train
from wec import WECClassifier, load
from wec.learners.context import OutOfTimeError

TUNING = {"epochs": 2, "min_steps": 0, "learning_rate": 1e-3, "batch_size": 8}


@pytest.fixture
def run(prefect_api, tmp_path):
    def run(texts, labels, **settings):
        with (tmp_path / "data.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *zip(texts, labels, strict=True)])
        return train(str(tmp_path / "data.csv"), store=str(tmp_path / "store"), **settings)

    return run


@pytest.fixture
def embedded(tiny, monkeypatch):
    """The texts that shards embed. A trial's are left out."""
    from wec.deep.embedding import Embedder
    from wec.learners.context import current_context

    seen, embed = [], Embedder._embed

    def noting(self, texts):
        seen.extend([] if current_context().trial else texts)
        return embed(self, texts)

    monkeypatch.setattr(Embedder, "_embed", noting)
    return seen


def test_the_flow_and_the_estimator_agree_and_a_rerun_does_nothing(run, tiny, topics):
    own = {"pretrained": False, "embedding": 8, "hidden": 8, "epochs": 1}
    settings = {
        "members": [f"head:{tiny}", "transformer", "ulmfit"],
        "options": {"transformer": TUNING | {"model": tiny}, "lm": own, "ulmfit": {"epochs": 1}},
        "folds": 3,
        "drop_below": 0,
    }
    texts, labels = topics(36)
    result = run(texts, labels, **settings)
    expected = WECClassifier(**settings).fit(texts, labels)
    assert result["validation"]["members"] == expected.scores_["members"]
    found = load(result["model"]).predict_proba(texts)
    np.testing.assert_allclose(found, expected.predict_proba(texts), atol=1e-6)
    assert run(texts, labels, **settings)["tasks_run"] == 0


def test_each_text_is_embedded_once_even_when_the_file_grows(
    run, tiny, topics, embedded, monkeypatch, tmp_path
):
    monkeypatch.setattr("wec.training.representing.ENCODER_SHARD_CHARACTERS", 600)
    texts, labels = topics(60)
    settings = {"members": [f"head:{tiny}"], "folds": 2}
    run(texts[:40] * 2, labels[:40] * 2, **settings)
    assert sorted(embedded) == sorted(texts[:40])
    assert len(list((tmp_path / "store/artifacts/embed").iterdir())) > 1
    result = run(texts[:9:-1], labels[:9:-1], **settings)
    assert sorted(embedded) == sorted(texts)
    assert result["validation"]["accuracy"] > 0.9


def test_a_fit_that_runs_out_of_time_is_skipped_and_resumes(
    run, tiny, topics, monkeypatch, tmp_path
):
    from tasks.step import _Checkpoint

    settings = {"members": ["svm:words", tiny], "options": {tiny: TUNING}, "folds": 2}
    write, writes = _Checkpoint.write, []

    def write_then_stop(self, bundle):
        write(self, bundle)
        writes.append(self.address)
        raise OutOfTimeError

    monkeypatch.setattr(_Checkpoint, "write", write_then_stop)
    result = run(*topics(24), time_limit="1h", **settings)
    assert result["members"] == ["svm:words"]
    assert f"skipped {tiny}:text (out of time)" in result["notes"][-1]
    result = run(*topics(24), time_limit="1h", **settings)
    assert f"{tiny}:text" in result["validation"]["members"]
    assert len(writes) == 3  # no fit did its first epoch again
    assert not list((tmp_path / "store/artifacts/checkpoint").iterdir())
