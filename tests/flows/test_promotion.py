"""Nightly retraining through the real flow, and what the UI shows of it."""

import csv
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from flows.predict import predict
from flows.train import train
from wec import InputError, load
from wec.errors import StorageError
from wec.model.file import read_model
from wec.store.store import Store
from wec.versions.history import History
from wec.versions.references import resolve

pytestmark = pytest.mark.usefixtures("prefect_api")


@pytest.fixture
def night(tmp_path):
    def night(data, **more):
        settings = {"members": "svm:letters", "folds": 5, "name": "n", "store": str(tmp_path / "s")}
        return train(data, return_state=True, **settings | more)

    return night


def test_nights_without_a_test_file(night, write_tickets, records, tmp_path):
    out = tmp_path / "shipped.wec"
    first = night(write_tickets("d.csv", slice(250)), out=str(out)).result()
    assert (first["version"], first["promotion"]) == (1, "promoted")
    assert Path(first["report"]) == tmp_path / "shipped.report.html"
    shipped = out.read_bytes()

    same = night(write_tickets("d.csv", slice(250))).result()
    assert (same["version"], same["promotion"], same["tasks_run"]) == (1, "current", 0)

    state = night(write_tickets("d.csv", scrambled=True), out=str(out))
    scrambled, shown = state.result(), records(state)
    assert (scrambled["version"], scrambled["promotion"]) == (2, "held")
    assert "significantly worse" in shown.artifacts()["promotion"]
    task = shown.tasks(scrambled["tasks_run"] + scrambled["tasks_cached"] + 1)["promote n@2"]
    assert (task["state_name"], task["state"]["message"]) == ("Held", scrambled["verdict"])
    assert shown.event("wec.model.held")["payload"]["message"] == scrambled["verdict"]
    assert resolve("n", str(tmp_path / "s")) == first["stored_model"]
    assert out.read_bytes() == shipped and read_model(scrambled["model"])

    grown = night(write_tickets("d.csv")).result()
    assert (grown["version"], grown["promotion"]) == (3, "promoted")
    assert "So it is not 3 points worse" in grown["verdict"]
    versions = History(Store.at(str(tmp_path / "s")), "n").versions()
    assert len({version.data_digest for version in versions}) == 3
    assert versions[2].validation["accuracy"] == grown["validation"]["accuracy"]
    assert versions[2].settings["members"] == ["svm:letters"] and "numpy" in versions[2].libraries


def test_nights_with_a_test_file(night, write_tickets):
    data, test = write_tickets("d.csv", slice(250)), write_tickets("t.csv", slice(250, None))
    night(data, test=test, folds=2).result()

    other = night(data, test=test, folds=2, seed=1).result()
    assert other["promotion"] == "recorded" and "(seed)" in other["verdict"]
    asked = night(data, test=test, folds=2, seed=1, promote=True).result()
    assert (asked["version"], asked["promotion"]) == (2, "promoted")
    assert "test rows that neither version saw" in asked["verdict"]

    worse = night(write_tickets("d.csv", slice(40)), test=test, folds=2, seed=1).result()
    assert worse["promotion"] == "held" and "significantly worse" in worse["verdict"]


def test_a_run_that_cannot_write_its_files_has_not_promoted(
    night, write_tickets, tmp_path, monkeypatch
):
    def refuse(*_):
        raise StorageError("Cannot reach it.")

    data = write_tickets("d.csv", slice(100))
    with monkeypatch.context() as patch:
        patch.setattr("flows.reporting.delivery.write_model", refuse)
        assert night(data, folds=2, out=str(tmp_path / "m.wec")).is_failed()
    assert History(Store.at(str(tmp_path / "s")), "n").last_promotion() is None
    assert night(data, folds=2).result()["promotion"] == "promoted"


def test_the_graph_and_the_artifacts(night, tickets, records, tmp_path):
    odd = "<b>a|b</b> *c* [d](e) `f` &amp; www.g.org"
    labels = [odd if label == "billing" else label for label in tickets[1]]
    with (tmp_path / "d.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *zip(tickets[0], labels, strict=True)])
    state = night(str(tmp_path / "d.csv"), name=None, folds=2)
    result, shown = state.result(), records(state)

    tasks = shown.tasks(result["tasks_run"])
    names = {task["id"]: name for name, task in tasks.items()}
    needs = {
        name: {names[each["id"]] for inputs in task["task_inputs"].values() for each in inputs}
        for name, task in tasks.items()
    }
    assert needs["features letters"] == {"ingest"}
    assert needs["fit svm:letters fold 2"] == {"features letters", "folds", "ingest"}
    assert needs["assemble"] >= {"fit svm:letters fold 1", "fit svm:letters fold 2", "folds"}
    assert needs["publish"] >= {
        "fit svm:letters on all rows",
        "search weights",
        "learn familiarity",
    }

    artifacts = shown.artifacts()
    assert artifacts["progress"] == 100
    assert f"{result['validation']['accuracy']:.2%}" in artifacts["leaderboard"]
    assert Path(result["model"]).name in artifacts["model"]
    for key in ("weights", "confusion-matrix"):
        cells = [
            t.children for t in MarkdownIt().enable("table").parse(artifacts[key]) if t.children
        ]
        assert {part.type for cell in cells for part in cell} == {"text"}
        assert odd in [cell[0].content for cell in cells]
    counts = [int(cell[0].content) for cell in cells if cell[0].content.isdigit()]
    assert sum(counts) == result["validation"]["rows"]


def test_a_saved_rule_is_renewed_and_holds_back_a_version_that_cannot_meet_it(
    night, write_tickets, tickets, wec, tmp_path
):
    rule = {"min_recall": ["billing=0.9"], "class_weight": "balanced", "min_confidence": 0.6}
    store, data = str(tmp_path / "s"), write_tickets("d.csv")
    first = night(data, **rule).result()
    assert any("'billing' is given from" in note for note in first["notes"])

    predict("n", data, str(tmp_path / "out.csv"), store=store, scores=True)
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    expected = load("n", store).label(tickets[0], scores=True)
    assert [row["prediction"] or None for row in rows] == expected["prediction"]
    assert [float(row["probability_bug"]) for row in rows] == expected["probability_bug"]

    few = write_tickets("d.csv", slice(100))
    held = night(few, promote=True, **rule).result()
    assert held["promotion"] == "held" and "cannot reach a recall of 0.9" in held["verdict"]
    assert "cannot be met" in wec("models", "promote", "n@2", "--store", store).stderr
    assert resolve("n", store) == first["stored_model"]
    with pytest.raises(InputError, match="No model was written"):
        night(few, name=None, out=str(tmp_path / "m.wec"), **rule).result()
    assert not (tmp_path / "m.wec").exists()
