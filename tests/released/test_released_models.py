"""Models that a release wrote still open and predict the same. Never regenerate these files."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from wec import load
from wec.store.store import Store
from wec.versions.history import History
from wec.versions.seen import Seen, keys_of

FOLDER = Path(__file__).parent


def check(model, name):
    expected = json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))
    assert model.classes_.tolist() == expected["classes"]
    assert model.members_ == expected["members"]
    assert np.allclose(model.predict_proba(expected["texts"]), expected["probabilities"], atol=1e-4)


@pytest.mark.parametrize(
    "name",
    [
        "format-1-fast",
        "format-1-paper",
        "format-2-wang",
        "format-2-many-classes",
        "format-2-curly",
        "format-3-curly",
        "format-4-boilerplate",
    ],
)
def test_it_predicts_as_it_did(name):
    check(load(FOLDER / f"{name}.wec"), name)


def test_a_released_deep_model_predicts_as_it_did(monkeypatch):
    pytest.importorskip("transformers")
    monkeypatch.setenv("WEC_DEVICE", "cpu")
    check(load(FOLDER / "format-1-deep.wec"), "format-1-deep")


def test_a_released_store_still_knows_the_texts_that_it_saw():
    texts = ["I can\u2019t log in", "Café closed on 2 May", "never seen"]
    of_format_2 = np.array([7676407732311299306, 8589777675671927622], np.uint64)
    assert Seen(of_format_2).rows_of(texts).tolist() == [0, 1, -1]
    assert Seen(keys_of(["I can't log in"])).rows_of(texts).tolist() == [0, -1, -1]


def test_a_released_store_serves_and_takes_a_new_version(prefect_api, tickets_csv, tmp_path):
    from flows.train import train

    store = str(shutil.copytree(FOLDER / "format-1-store", tmp_path / "store"))
    check(load("tickets", store), "format-1-store")
    method = {"members": ["svm:words"], "folds": 2}
    result = train(str(tickets_csv), store=store, name="tickets", **method)
    assert (result["version"], result["promotion"]) == (2, "promoted")
    assert [version.number for version in History(Store.at(store), "tickets").versions()] == [1, 2]
    check(load("tickets@1", store), "format-1-store")
