import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from fixtures.versions import command, fill, put_forward, version

from wec import InputError, WecError
from wec.versions.history import History


def test_of_many_racing_runs_one_promotes(any_store):
    history = History(any_store, "n")
    put_forward(history, version(0))
    before = history.last_promotion()

    def race(key):
        return put_forward(history, version(key), before=before).outcome

    with ThreadPoolExecutor(6) as pool:
        outcomes = list(pool.map(race, range(1, 7)))
    assert sorted(outcomes) == ["held"] * 5 + ["promoted"]
    assert history.numbers() == [1, 2, 3, 4, 5, 6, 7]
    assert history.last_promotion().model == version(outcomes.index("promoted") + 1).model


def test_a_rollback_holds_until_a_person_promotes(store, model_path):
    history = fill(store, model_path)
    assert command(store, "models", "rollback", "n") == "n@2 is current.\n"
    for candidate in (version(3), version(4)):
        assert "rolled back to version 2" in put_forward(history, candidate).reasons[0]
    assert command(store, "models", "rollback", "n") == "n@1 is current.\n"
    with pytest.raises(InputError, match="no earlier promoted version"):
        command(store, "models", "rollback", "n")
    listed = json.loads(command(store, "models", "--json"))["n"]
    assert (listed["current"], listed["rolled_back"], len(listed["versions"])) == (1, True, 4)
    assert "rolled back" in command(store, "models", "list", "n")

    with pytest.raises(InputError, match="no model file"):
        command(store, "models", "promote", "n@4")
    assert command(store, "models", "promote", "n@3") == "n@3 is current.\n"
    assert put_forward(history, version(5)).outcome == "promoted"


def test_a_damaged_record_is_named(store):
    history = History(store, "n")
    history.add(version(1))
    store.write_bytes(history.version_address(1), b"{")
    with pytest.raises(WecError, match=r"1\.json is damaged"):
        history.versions()
