import json
import os
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from fixtures.versions import command, fill, version
from fsspec.implementations.memory import MemoryFileSystem

from wec import WecError
from wec.store.bundle import Bundle
from wec.store.leases import RUNNING, lease, live_lease
from wec.store.store import Store

ARTIFACT = f"artifacts/ingest/{'0' * 32}"


def test_clean_takes_only_what_it_is_asked_for(any_store, model_path):
    history = fill(any_store, model_path)
    command(any_store, "models", "promote", "n@1")
    unnamed, mine = version(9).model, "artifacts/my-notes.txt"
    report = version(2).model.replace(".wec", ".report.html")
    for address in (ARTIFACT, unnamed, mine, report):
        any_store.write(address, Bundle())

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
    any_store.write(ARTIFACT, Bundle())
    with lease(any_store), pytest.raises(WecError, match="A flow is using"):
        command(any_store, "clean")
    assert any_store.has(ARTIFACT)


def test_a_killed_flow_does_not_block_cleaning_for_ever(store):
    store.write_bytes(note := f"{RUNNING}/{'0' * 32}", b"running")
    os.utime(store.uri(note), (1e9, 1e9))
    command(store, "clean")
    assert not store.has(note)


def test_clean_leaves_the_users_files_whatever_their_names(any_store, model_path):
    fill(any_store, model_path, 2)
    mine = [
        "artifacts/run_2027010512000000.log",
        f"artifacts/{'a' * 32}/metrics.json",
        f"artifacts/build/{'a' * 32}",
        f"artifacts/running/{'a' * 32}",
        f"models/{'a' * 32}.wec",
        f"models/shared/{'a' * 64}",
        version(1).model.replace(".wec", ".notes.txt"),
        "names/people/1.json",
    ]
    for address in mine:
        any_store.write_bytes(address, b"my own words")
    any_store.write_bytes(copy := "models/backup-2027010512000000.wec", model_path.read_bytes())
    any_store.write(left_by_a_kill := f"artifacts/any_step/.{'b' * 16}.part", Bundle())
    command(any_store, "clean", "--keep", 1, "--unnamed")
    assert all(map(any_store.has, [*mine, copy]))
    assert not any_store.has(version(1).model) and not any_store.has(left_by_a_kill)
    assert list(json.loads(command(any_store, "models", "--json"))) == ["n"]


def test_a_released_store_is_cleaned(tmp_path):
    released = Path(__file__).parents[1] / "released" / "format-1-store"
    store = Store.at(str(shutil.copytree(released, tmp_path / "store")))
    shutil.rmtree(store.uri("names/tickets"))
    assert len(store.below("models")) == 2
    command(store, "clean", "--unnamed")
    assert not store.below("models")


@pytest.mark.parametrize(("days", "is_kept"), [(1, True), (3, False), (None, True)])
def test_ages_come_from_the_file_system_and_unknown_is_young(tmp_path, monkeypatch, days, is_kept):
    def modified(*_):
        if days is None:
            raise NotImplementedError
        return datetime.now(UTC) - timedelta(days)

    monkeypatch.setattr(MemoryFileSystem, "modified", modified)
    store = Store.open(f"memory://{tmp_path}")
    store.write(ARTIFACT, Bundle())
    command(store, "clean", "--older-than", 2)
    assert store.has(ARTIFACT) == is_kept
    with lease(store) as note:
        assert live_lease(store) == (None if days else note)
