"""The `predict` flow, and drift."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from flows.predict import predict
from flows.train import train
from wec import InputError, load
from wec.evaluation.drift import Tally, drift
from wec.prediction.shards import Replay, checksums


@pytest.fixture(scope="module")
def store(prefect_api, tickets_csv, tmp_path_factory):
    store = str(tmp_path_factory.mktemp("store"))
    train(str(tickets_csv), name="n", members="svm:letters", folds=2, store=store)
    return store


def rows_of(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_a_prefix_is_labelled_in_order_and_resumes(store, write_tickets, tickets, tmp_path):
    (tmp_path / "in").mkdir()
    write_tickets("in/1.csv", slice(250))
    arguments = "n", str(tmp_path / "in"), str(tmp_path / "out-{date}.csv")
    first = predict(*arguments, store=store, shard_rows=100)
    assert (first["rows"], first["tasks_run"]) == (250, 4)  # with the model's copy

    write_tickets("in/2.csv", slice(250, None))
    damaged = next(Path(store, "artifacts", "label_shard").iterdir())
    damaged.write_bytes(damaged.read_bytes()[:-9])
    second = predict(*arguments, store=store, shard_rows=100)
    assert (second["rows"], second["tasks_run"], second["tasks_cached"]) == (425, 3, 3)
    rows = rows_of(second["out"])
    assert len(rows_of(first["out"])) == 250
    assert "{" not in second["out"] and [row["label"] for row in rows] == tickets[1]
    assert [row["prediction"] for row in rows] == load(second["model"]).predict(tickets[0]).tolist()


def test_drift_is_reported(store, tickets, records, tmp_path):
    texts = [text for text, label in zip(*tickets, strict=True) if label == "billing"]
    lines = [json.dumps({"text": text}) for text in ["", *texts, ["not", "a", "text"]]]
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    out = str(tmp_path / "out.csv")
    state = predict("n@1", str(tmp_path / "in.jsonl"), out, store=store, return_state=True)
    assert any(line.startswith("The share of 'billing'") for line in state.result()["drift"])
    assert "billing" in records(state).event("wec.data.drifted")["payload"]["message"]
    assert "drifted" in records(state).artifacts()["drift"]
    empty, *usual, unusable = rows_of(out)
    assert empty["prediction_note"] and unusable["prediction_error"]
    assert {row["prediction"] for row in usual} == {"billing"}


def test_a_new_topic_is_reported(store, tickets, tmp_path):
    new = [f"Giraffe zoology quiz {number}" for number in range(40)]
    (tmp_path / "in.jsonl").write_text("\n".join(json.dumps({"text": t}) for t in tickets[0] + new))
    out = str(tmp_path / "out.csv")
    result = predict("n", str(tmp_path / "in.jsonl"), out, store=store, shard_rows=440, scores=True)
    assert "new topic may have appeared, with the words 'giraffe'" in result["drift"][-1]
    last = rows_of(out)[-1]
    assert last["prediction_note"] and float(last["familiarity"]) < 0.5


def test_the_command(store, wec, prefect_api, write_tickets, tmp_path):
    data = write_tickets("in.csv", slice(5))
    done = wec("batch", "n", data, "-o", "out.csv", "--store", store, "--json", env=prefect_api)
    assert json.loads(done.stdout)["rows"] == len(rows_of(tmp_path / "out.csv")) == 5
    refused = wec("batch", "n", data, "-o", data, "--store", store)
    assert refused.returncode == 1 and "would overwrite the input" in refused.stderr


def test_input_that_changes_meanwhile_is_not_mislabelled():
    replay = Replay({"prediction": ["x"]}, [(checksums(["a", "b"]), {"prediction": ["A", "B"]})])
    assert replay([""]) == {"prediction": ["x"]}
    assert replay(["a"]) == {"prediction": ["A"]}
    with pytest.raises(InputError, match="changed while"):
        replay(["c"])


def sample(seed, rows, shares=(0.6, 0.39, 0.01), confidence=0.9):
    random = np.random.default_rng(seed)
    spread = random.uniform(-0.1, 0.1, rows)
    return Tally.of(random.choice(3, rows, p=shares), confidence + spread, 3)


def test_chance_and_small_shifts_are_no_drift():
    training = sample(0, 5000)
    assert not any(drift(training, sample(seed, 200), "abc") for seed in range(1, 100))
    assert not drift(training, sample(1, 10**6, (0.58, 0.41, 0.01), 0.88), "abc")


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        ({"shares": (0.5, 0.49, 0.01)}, ["'a'", "'b'"]),
        ({"shares": (0.585, 0.375, 0.04)}, ["'c'"]),
        ({"confidence": 0.8}, ["confidence"]),
    ],
)
def test_what_has_moved_is_named(now, expected):
    found = drift(sample(0, 5000), sample(1, 5000, **now), "abc")
    assert all(word in line for word, line in zip(expected, found, strict=True))
