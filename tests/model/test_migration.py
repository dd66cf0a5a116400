import json
import runpy
from pathlib import Path

import pytest

from wec import InputError, load, register_learner
from wec.learners.registry import LEARNERS
from wec.store.bundle import Bundle, pack, unpack

RELEASED = Path(__file__).parents[1] / "released"


@pytest.mark.parametrize("format_", [1, 2, 3])
def test_a_users_own_knn_opens_under_its_new_name(format_, tmp_path, monkeypatch):
    monkeypatch.setattr(LEARNERS, "_added", {})
    bundle = unpack((RELEASED / "format-1-own-knn.wec").read_bytes())
    path = tmp_path / "old.wec"
    path.write_bytes(pack(Bundle(bundle.info | {"format": format_}, bundle.arrays)))
    with pytest.raises(InputError, match="Register yours as 'own_knn'"):
        load(path)

    runpy.run_path(str(RELEASED / "own_knn.py"))
    load(path).save(tmp_path / "again.wec")
    expected = json.loads((RELEASED / "format-1-own-knn.json").read_text())
    for model in (load(path), load(tmp_path / "again.wec")):
        assert model.predict(expected["texts"]).tolist() == expected["labels"]
        assert model.members_ == ["own_knn:tfidf"] == [*model.model_.training["scores"]["members"]]


def test_registering_the_old_name_says_what_to_use():
    with pytest.raises(InputError, match="such as 'own_knn'"):
        register_learner("knn", object())
