import sqlite3
from contextlib import closing

import httpx
import pytest

from flows.runtime import database
from flows.runtime.local_server import local_server


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache?#"))
    return tmp_path / "cache?#" / "wec"


def schema(home):
    with closing(sqlite3.connect(home / "prefect.db")) as opened:
        return set(opened.execute("select type, name, sql from sqlite_master"))


def flows_after_adding(name, home):
    with local_server(home, None, lambda: None) as (url, password):
        auth = tuple(password.split(":"))
        httpx.post(f"{url}/flows/", json={"name": name}, auth=auth).raise_for_status()
        return [flow["name"] for flow in httpx.post(f"{url}/flows/filter", auth=auth).json()]


def test_a_second_store_gets_the_first_ones_tables_and_none_of_its_runs(cache, tmp_path):
    one, two = tmp_path / "one", tmp_path / "two"
    assert flows_after_adding("private", one) == ["private"]
    two.mkdir()
    (two / "prefect.db-wal").write_text("left behind")
    (two / "prefect.db.bak").write_text("the user's")
    assert database.start_from_empty(two)
    assert {file.name for file in two.iterdir()} == {"prefect.db", "prefect.db.bak"}
    assert schema(two) == schema(one) != set()
    assert database.is_up_to_date(two)
    with closing(sqlite3.connect(one / "prefect.db")) as opened, opened:
        opened.execute("update alembic_version set version_num = 'earlier'")
    assert not database.is_up_to_date(one)
    assert flows_after_adding("other", two) == ["other"]


def test_a_missing_or_damaged_copy_leaves_the_building_to_the_server(cache, tmp_path):
    one, two = tmp_path / "one", tmp_path / "two"
    one.mkdir()
    assert not database.start_from_empty(two)
    with closing(sqlite3.connect(one / "prefect.db")) as opened:
        opened.execute("create table flow (name)")
    database.keep_as_empty(one)
    (kept,) = cache.iterdir()
    kept.write_bytes(kept.read_bytes()[:200])
    assert not database.start_from_empty(two)
    assert not list(two.iterdir())


def test_a_cache_that_cannot_be_written_does_no_harm(cache, tmp_path):
    cache.parent.write_text("a file where the folder should be")
    sqlite3.connect(tmp_path / "prefect.db").close()
    database.keep_as_empty(tmp_path)
    assert not database.start_from_empty(tmp_path / "two")
