import csv
import shutil
import sys
import time
from collections import Counter
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import numpy as np
import pytest
from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter

from flows.train import train
from tasks import provenance
from wec import InputError, WECClassifier, load, register_learner
from wec.learners.naive_bayes import NaiveBayes

SMALL = {"members": ["svm:words", "mnb:letters"], "folds": 2}
FITS = {
    f"fit {member} {rows}"
    for member in SMALL["members"]
    for rows in ("fold 1", "fold 2", "on all rows")
}
BEFORE_FITS = {"ingest", "find near-copies", "folds"}
AFTER_FITS = {"assemble", "search weights", "validate", "learn familiarity", "publish"}


@pytest.fixture(scope="module")
def trained(prefect_api, tickets_csv, tmp_path_factory):
    """A folder with the example and the store of one finished run, and a copy to restore."""
    folder = tmp_path_factory.mktemp("flow") / "work"
    folder.mkdir()
    shutil.copy(tickets_csv, folder / "data.csv")
    train(str(folder / "data.csv"), store=str(folder / "store"), **SMALL)
    return folder, shutil.copytree(folder, folder.with_name("pristine"))


@pytest.fixture
def folder(trained):
    folder, pristine = trained
    shutil.rmtree(folder)
    return Path(shutil.copytree(pristine, folder))


@pytest.fixture
def rerun(folder):
    """Runs again. Returns the names of the steps that Prefect does not show as cached."""

    def run(**changes):
        settings = SMALL | changes
        state = train(
            str(folder / "data.csv"), store=str(folder / "store"), return_state=True, **settings
        )
        result = state.result()
        shown = task_runs(state, result["tasks_run"] + result["tasks_cached"])
        ran = {run.name for run in shown if run.state_name != "Cached"}
        assert len(ran) == result["tasks_run"]
        return ran

    return run


def task_runs(state, expected):
    """The server records task runs a moment after they end."""
    wanted = FlowRunFilter(id={"any_": [state.state_details.flow_run_id]})
    with get_client(sync_client=True) as client:
        for _ in range(300):
            runs = client.read_task_runs(flow_run_filter=wanted)
            if len(runs) >= expected and all(run.state and run.state.is_final() for run in runs):
                return runs
            time.sleep(0.1)
    pytest.fail(f"Prefect shows {Counter(run.state_name for run in runs)}, not {expected} runs")


def edit_first_row(folder, column, value):
    with (folder / "data.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))
    assert rows[1][column] != value
    rows[1][column] = value
    with (folder / "data.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


@pytest.fixture
def forget_code():
    """Does what a new process would: reads sources and versions again."""

    def forget():
        for cached in vars(provenance).values():
            getattr(cached, "cache_clear", lambda: None)()

    yield forget
    forget()


@pytest.mark.parametrize(
    "settings",
    [{"seed": 3, "folds": 3}, {"preset": "paper", "members": "rf:tf,xgb:tfidf,lr:tf", "folds": 2}],
    ids=["fast", "paper"],
)
def test_the_flow_and_the_estimator_agree(prefect_api, tickets, tickets_csv, tmp_path, settings):
    result = train(str(tickets_csv), store=str(tmp_path), **settings)
    expected = WECClassifier(**settings).fit(*tickets)
    texts = [text[:40] for text in tickets[0]]
    assert np.array_equal(load(result["model"]).predict_proba(texts), expected.predict_proba(texts))
    recorded = load(result["model"]).model_.training
    assert recorded | {"notes": []} == expected.model_.training | {"notes": []}


@pytest.mark.parametrize("workers", [1, 3])
def test_the_number_of_workers_changes_nothing(
    prefect_api, tickets, tickets_csv, tmp_path, workers
):
    from distributed import Scheduler, SpecCluster, Worker

    private = {"protocol": "inproc://", "dashboard_address": "127.0.0.1:0", "dashboard": False}
    specs = {n: {"cls": Worker, "options": private | {"nthreads": 1}} for n in range(workers)}
    with SpecCluster(specs, {"cls": Scheduler, "options": private}) as cluster:
        address = cluster.scheduler_address
        result = train(str(tickets_csv), store=str(tmp_path), cluster=address, **SMALL)
    expected = WECClassifier(**SMALL).fit(*tickets).predict_proba(tickets[0])
    assert np.array_equal(load(result["model"]).predict_proba(tickets[0]), expected)


def test_a_support_matrix_that_exceeds_a_containers_memory_is_refused_before_any_fit(
    prefect_api, tickets, tickets_csv, tmp_path, monkeypatch
):
    one_matrix = len(tickets[0]) * len(SMALL["members"]) * len(set(tickets[1])) * 4
    limits = tmp_path / "unlimited", tmp_path / "limited", tmp_path / "absent"
    limits[0].write_text("max\n")
    limits[1].write_text(f"{one_matrix}\n")
    monkeypatch.setattr("wec.training.memory.CONTAINER_LIMITS", limits)
    with pytest.raises(InputError, match="and 2 members need at least"):
        WECClassifier(**SMALL).fit(*tickets)
    with pytest.raises(InputError, match="and 2 members need at least"):
        train(str(tickets_csv), store=str(tmp_path / "store"), time_limit="1h", **SMALL)
    assert not list(tmp_path.glob("store/artifacts/fit*"))


def test_a_second_run_does_nothing(rerun):
    assert rerun() == set()


def test_new_swarm_settings_rerun_the_search_and_what_follows(rerun):
    assert rerun(swarm={"iterations": 3}) == AFTER_FITS - {"assemble"}


def test_a_new_member_fits_that_member_alone(rerun):
    own = {f"fit mnb:words {rows}" for rows in ("fold 1", "fold 2", "on all rows")}
    assert rerun(members=[*SMALL["members"], "mnb:words"]) == own | AFTER_FITS


def test_an_edited_text_reruns_everything(rerun, folder):
    edit_first_row(folder, 0, "Another text under the same file name")
    assert rerun() == {"features words", "features letters"} | BEFORE_FITS | FITS | AFTER_FITS


def test_an_edited_label_keeps_the_features(rerun, folder, tickets):
    edit_first_row(folder, 1, next(label for label in tickets[1] if label != tickets[1][0]))
    assert rerun() == BEFORE_FITS | FITS | AFTER_FITS


def test_deleted_artifacts_are_made_again(rerun, folder):
    shutil.rmtree(folder / "store" / "artifacts" / "fit_all")
    assert rerun() == {name for name in FITS if name.endswith("all rows")}


def test_a_new_library_version_reruns_the_steps_that_use_it(rerun, forget_code, monkeypatch):
    members = ["svm:words", "xgb:words"]
    rerun(members=members)
    version = metadata.version
    monkeypatch.setattr(metadata, "version", lambda name: version(name) + "1" * ("xgb" in name))
    forget_code()
    own = {f"fit xgb:words {rows}" for rows in ("fold 1", "fold 2", "on all rows")}
    assert rerun(members=members) == own | AFTER_FITS


def test_edited_helper_code_reruns_the_steps_that_use_it(rerun, forget_code, monkeypatch, tmp_path):
    module = sys.modules["wec.learners.svm"]
    edited = tmp_path / "svm.py"
    edited.write_text(Path(module.__file__).read_text() + "\nEDITED = True\n")
    monkeypatch.setattr(module, "__file__", str(edited))
    forget_code()
    assert rerun() == {name for name in FITS if "svm" in name} | AFTER_FITS


@dataclass(frozen=True)
class Counting(NaiveBayes):
    """Fails with `error` on its first real sample, and notes each attempt in `log`."""

    log: str = ""
    error: type = OSError

    def fit(self, sample):
        if len(sample.rows) > 400:
            with Path(self.log).open("a") as log:
                log.write("x")
            if Path(self.log).read_text() == "x":
                raise self.error("no luck")
        return super().fit(sample)


def test_a_passing_fault_is_retried(rerun, tmp_path):
    register_learner("flaky", Counting(log=str(tmp_path / "log")))
    assert "fit flaky:words on all rows" in rerun(members=["flaky:words"])
    assert (tmp_path / "log").read_text() == "xx"


def test_bad_input_is_not_retried(rerun, tmp_path):
    register_learner("picky", Counting(log=str(tmp_path / "log"), error=InputError))
    with pytest.raises(InputError, match="no luck"):
        rerun(members=["picky:words"])
    assert (tmp_path / "log").read_text() == "x"
