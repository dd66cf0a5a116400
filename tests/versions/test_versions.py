"""Versions, promotion's rules, sharing and cleaning, without a flow."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.stats import binomtest
from typer.testing import CliRunner

from wec import InputError, WecError
from wec.cli.app import app
from wec.errors import DamagedArtifactError
from wec.model.file import read_model
from wec.settings.run import Run, changed
from wec.store.bundle import Bundle, pack, unpack
from wec.store.leases import RUNNING, lease
from wec.store.store import Store
from wec.versions.comparison import Comparison, compare, fingerprints
from wec.versions.history import History, Version
from wec.versions.promotion import decide
from wec.versions.references import resolve

RUN = Run.of({"data": "d.csv"})
AS_GOOD = Comparison(200, 0.9, 0.9, 0.5)
ARTIFACT = f"artifacts/ingest/{'0' * 32}"


@pytest.fixture(params=["local", pytest.param("s3", marks=pytest.mark.storage)])
def any_store(request, tmp_path):
    is_s3 = request.param == "s3"
    return Store.open(request.getfixturevalue("s3_store") if is_s3 else str(tmp_path / "store"))


@pytest.fixture
def store(tmp_path):
    return Store.open(str(tmp_path / "store"))


def version(key, accuracy=0.9, classes=("a", "b")):
    scores = {"accuracy": accuracy, "rows": 1000}
    return Version(f"models/{key:032x}.wec", "digest", 1000, list(classes), {}, {}, scores, None)


def put_forward(history, candidate, comparison=AS_GOOD):
    before = history.last_promotion()
    return decide(history, RUN, history.add(candidate), before, None, comparison)


def fill(store, model_path, count=3, encoders=()):
    """Promotes `count` versions of the name `n` in turn."""
    history, bundle = History(store, "n"), unpack(model_path.read_bytes())
    owner = f"representations/{bundle.info['representations'][0]}"
    for key in range(1, count + 1):
        more = {f"{owner}/encoder": encoders[key - 1]} if encoders else {}
        store.write(version(key).model, store.share(Bundle(bundle.info, bundle.arrays | more)))
        assert put_forward(history, version(key)).outcome == "promoted"
    return history


def command(store, *arguments):
    arguments = [*map(str, arguments), "--store", store.root]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def test_of_many_racing_runs_one_promotes(any_store):
    history = History(any_store, "n")
    put_forward(history, version(0))
    before = history.last_promotion()

    def race(key):
        return decide(history, RUN, history.add(version(key)), before, None, AS_GOOD).outcome

    with ThreadPoolExecutor(6) as pool:
        outcomes = list(pool.map(race, range(1, 7)))
    assert sorted(outcomes) == ["held"] * 5 + ["promoted"]
    assert history.numbers() == [1, 2, 3, 4, 5, 6, 7]
    assert history.last_promotion().model == version(outcomes.index("promoted") + 1).model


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


@pytest.mark.parametrize(("wins", "losses"), [(0, 5), (10, 20), (12, 12), (9, 2), (0, 0)])
def test_the_comparison_agrees_with_mcnemars_test(wins, losses):
    new = ["a"] * wins + ["b"] * losses + ["a"] * 80 + ["b"] * 5
    old = ["b"] * wins + ["a"] * losses + ["a"] * 80 + ["c"] * 5
    found = compare(["a"] * len(new), new, old, "accuracy")
    exact = binomtest(wins, wins + losses, alternative="less").pvalue if losses else 1
    assert found.p_worse == pytest.approx(exact, abs=0.025)
    assert (found.new, found.current) == (new.count("a") / len(new), old.count("a") / len(new))


def test_the_comparison_follows_the_runs_metric():
    labels = ["common"] * 200 + ["rare"] * 10
    new = ["common"] * 210
    old = ["rare"] * 12 + labels[12:]
    assert compare(labels, new, old, "accuracy").p_worse > 0.5
    assert compare(labels, new, old, "balanced_accuracy").p_worse < 0.01


def test_a_text_with_other_case_or_digits_is_not_new():
    first, again, other = fingerprints(["Order 17 is late", "order 4  IS late", "Order is lost"])
    assert first == again != other


def test_names_and_versions_resolve(any_store, model_path):
    fill(any_store, model_path, 2)
    assert resolve("n", any_store.root) == any_store.uri(version(2).model)
    assert resolve("n@1", any_store.root) == any_store.uri(version(1).model)
    with pytest.raises(InputError, match="n has no version 9"):
        resolve("n@9", any_store.root)
    with pytest.raises(InputError, match="no model of that name"):
        resolve("other", any_store.root)


def test_paths_resolve_to_themselves_and_make_no_store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "n").touch()
    for path in ("n", "missing.wec", "a/b", "s3://bucket/n"):
        assert resolve(path) == path
    with pytest.raises(InputError):
        resolve("missing")
    assert os.listdir() == ["n"]  # noqa: PTH208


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


def test_versions_share_an_encoder_until_none_needs_it(any_store, model_path, tmp_path):
    old, new = (np.full(2**22, value, np.float32) for value in (1, 2))
    fill(any_store, model_path, encoders=[old, new, new])

    def encoders():
        return sum(d["size"] > old.nbytes for d in any_store.below("models").values())

    assert encoders() == 2
    command(any_store, "clean", "--keep", 1)
    assert encoders() == 1
    command(any_store, "models", "export", "n", "-o", tmp_path / "whole.wec")
    for uri in (resolve("n", any_store.root), str(tmp_path / "whole.wec")):
        assert np.array_equal(next(iter(read_model(uri).representations.values()))["encoder"], new)


def test_a_stored_model_without_its_encoder_says_so(store, model_path, tmp_path):
    fill(store, model_path, 1, [np.ones(2**22, np.float32)])
    with pytest.raises(InputError, match="wec models export"):
        read_model(shutil.copy(resolve("n", store.root), str(tmp_path / "moved.wec")))
    for address in store.below("models/shared"):
        store.write_bytes(address, pack(Bundle())[:-1])
    with pytest.raises(DamagedArtifactError):
        store.read_whole(version(1).model)
    assert not store.has(version(1).model)  # so that the next run publishes it again


def test_clean_takes_only_what_it_is_asked_for(any_store, model_path):
    history = fill(any_store, model_path)
    command(any_store, "models", "promote", "n@1")
    unnamed, mine = version(9).model, "artifacts/my-notes.txt"
    report = version(2).model.replace(".wec", ".report.html")
    for address in (ARTIFACT, unnamed, mine, report):
        any_store.write_bytes(address, b"some bytes")

    for harmless in (["--dry-run"], ["--older-than", 1]):
        command(any_store, "clean", "--keep", 1, "--unnamed", *harmless)
        assert any_store.has(ARTIFACT) and history.numbers() == [1, 2, 3]
    command(any_store, "clean")
    assert not any_store.has(ARTIFACT) and history.numbers() == [1, 2, 3]
    command(any_store, "clean", "--keep", 1)
    assert history.numbers() == [1, 3] and any_store.has(unnamed)
    command(any_store, "clean", "--unnamed")
    left = {*any_store.below("models"), *any_store.below("artifacts")}
    assert {at for at in left if "gitignore" not in at} == {
        version(1).model,
        version(3).model,
        mine,
    }


def test_clean_waits_for_a_running_flow(any_store):
    any_store.write_bytes(ARTIFACT, b"needed")
    with lease(any_store), pytest.raises(WecError, match="A flow is using"):
        command(any_store, "clean")
    assert any_store.has(ARTIFACT)


def test_a_killed_flow_does_not_block_cleaning_for_ever(store):
    store.write_bytes(note := f"{RUNNING}/{'0' * 32}", b"running")
    os.utime(store.uri(note), (1e9, 1e9))
    command(store, "clean")
    assert not store.has(note)


def test_a_damaged_record_is_named(store):
    history = History(store, "n")
    history.add(version(1))
    store.write_bytes(history.version_address(1), b"{")
    with pytest.raises(WecError, match=r"1\.json is damaged"):
        history.versions()


@pytest.mark.parametrize(
    "settings",
    [
        {"store": "s3://AKIAIOSFODNN7EXAMPLE:hunter2/x+y@bucket/store"},
        {"data": ["ftp://me:hunter2@127.0.0.1/d.csv"]},
        {"test": "https://127.0.0.1/t.csv?a=1&X-Amz-Signature=hunter2"},
        {"cluster": "tcp://me:hunter2@127.0.0.1:8786"},
    ],
)
def test_credentials_in_an_address_are_refused_and_not_repeated(settings):
    with pytest.raises(InputError, match="holds credentials") as refusal:
        Run.of({"data": "d.csv"} | settings)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("name", ["../up", "a@1", "a.wec", "", ".hidden", "a b", "n\n"])
def test_a_name_is_a_plain_word(name):
    with pytest.raises(InputError, match="cannot be a model's name"):
        Run.of({"data": "d.csv", "name": name})


def test_other_parameters_are_those_that_bear_on_the_model():
    usual = {"data": ["a.csv"], "folds": "3", "store": "x"}
    assert changed({"data": "a.csv", "folds": 3, "seed": None, "promote": True}, usual) == []
    assert changed({"data": "b.csv", "folds": 3, "preset": "paper"}, usual) == ["data", "preset"]
