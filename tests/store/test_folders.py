import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from wec.store.bundle import Bundle
from wec.store.store import Store

ARTIFACT = f"artifacts/ingest/{'0' * 32}"


def snapshot(folder):
    paths = [folder, *folder.rglob("*")]
    return {path: (path.stat().st_mode, path.is_file() and path.read_bytes()) for path in paths}


def git(folder, *arguments):
    return subprocess.check_output(["git", "-C", folder, *arguments], text=True)


@pytest.mark.parametrize(
    "mine",
    [
        [],
        ["data.csv"],
        ["artifacts/ingest/log.txt"],
        ["models/a.pkl", "models/.gitignore"],
        ["names/first.txt"],
        ["prefect/env"],
    ],
)
def test_the_users_folder_stays_as_it_was_and_texts_stay_hidden(tmp_path, mine):
    folder = tmp_path / "project"
    folder.mkdir()
    for path in (folder / name for name in mine):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine\n")
    git(tmp_path, "init", "-q")
    before, status = snapshot(folder), git(tmp_path, "status", "--porcelain", "-uall")

    store = Store.open(str(folder))
    for address in (ARTIFACT, "models/key.wec", "names/n/versions/1.json", "prefect/env"):
        store.write(address, Bundle({"texts": ["a secret"]}))
        assert stat.S_IMODE(Path(store.uri(address.partition("/")[0])).stat().st_mode) == 0o700

    assert before.items() <= snapshot(folder).items()
    assert git(tmp_path, "status", "--porcelain", "-uall") == status
    assert Store.at(str(folder)).root == Store.at(store.root).root == store.root


def test_a_store_stays_found_when_the_users_folder_goes(tmp_path):
    (tmp_path / "models").mkdir()
    Store.open(str(tmp_path)).write(ARTIFACT, Bundle())
    (tmp_path / "models").rmdir()
    assert Store.at(str(tmp_path)).has(ARTIFACT)


def test_a_store_that_an_earlier_release_made_among_other_files_stays_in_place(tmp_path):
    for name in ("artifacts", "models", "names"):
        (tmp_path / name).mkdir()
        (tmp_path / name / ".gitignore").write_text("*\n")
    (tmp_path / "models" / "mine.pkl").touch()
    assert Store.open(str(tmp_path)).root == str(tmp_path)


def test_runs_that_start_together_open_the_same_store(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        for root in (str(tmp_path / str(number)) for number in range(10)):
            assert {store.root for store in pool.map(Store.open, [root] * 8)} == {root}
