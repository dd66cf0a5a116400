import csv
import io
import json
import stat
import subprocess

import pytest

SMALL = ["--members", "svm:words,mnb:words", "--folds", "2"]


def assert_one_line(result, message):
    assert result.returncode != 0
    assert result.stdout == ""
    assert len(result.stderr.splitlines()) == 1, result.stderr
    assert message in result.stderr


def test_train_evaluate_predict(wec, prefect_api, tickets_csv, tickets, tmp_path):
    (tmp_path / "run.yaml").write_text(f"data: {tickets_csv}\nfolds: 9\nout: m.wec\nseed: 4\n")
    arguments = ["train", "--config", "run.yaml", "--test", tickets_csv, *SMALL]
    trained = wec(*arguments, "--json", env=prefect_api)
    result = json.loads(trained.stdout)
    assert (result["rows"], result["classes"]) == (425, sorted(set(tickets[1])))
    assert (result["model"], result["tasks_cached"]) == (str(tmp_path / "m.wec"), 0)
    assert "Copies of training texts: 425 of 425 test rows." in trained.stderr

    scores = json.loads(wec("evaluate", "m.wec", tickets_csv, "--json").stdout)
    assert (scores["accuracy"], scores["macro_f1"]) == (result["accuracy"], result["macro_f1"])
    assert scores["classes"]["billing"]["rows"] == tickets[1].count("billing")
    assert list(scores["members"]) == result["members"]

    rows = list(
        csv.DictReader(io.StringIO(wec("predict", result["stored_model"], tickets_csv).stdout))
    )
    assert [row["label"] for row in rows] == tickets[1]
    right = sum(row["prediction"] == row["label"] for row in rows)
    assert right / 425 == pytest.approx(result["accuracy"])

    again = wec(*arguments, env=prefect_api)
    assert f"0 tasks ran and {result['tasks_run']} were cached" in again.stdout
    assert all(name in again.stdout for name in ("svm:words", "plain average", "ensemble"))

    assert stat.S_IMODE((tmp_path / ".wec").stat().st_mode) == 0o700
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    status = subprocess.run(["git", "status", "--short"], cwd=tmp_path, capture_output=True)
    assert b" .wec" not in status.stdout
    assert b"run.yaml" in status.stdout


def test_predict_reads_lines_and_imports_no_orchestration(wec, model_path):
    lines = "I was charged twice\nthe app crashes with an error\n"
    result = wec("predict", model_path, "-", stdin=lines, env={"PYTHONPROFILEIMPORTTIME": "1"})
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert [row["prediction"] for row in rows] == ["billing", "bug"]
    assert 0.5 < float(rows[0]["confidence"]) <= 1
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"prefect", "dask", "distributed", "sklearn", "pandas", "torch"}


def test_an_unseen_label_is_named_and_counts_as_an_error(wec, model_path, tmp_path):
    (tmp_path / "t.csv").write_text("text,label\nI was charged twice,Billing\nsue you,[b]legal\n")
    result = wec("evaluate", model_path, "t.csv", "--json", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert json.loads(result.stdout)["accuracy"] == 0.5
    assert "'[b]legal'" in result.stderr
    assert " prefect" not in result.stderr
    assert "[b]legal" in wec("evaluate", model_path, "t.csv").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "absent.csv"], "absent.csv does not exist"),
        (["train"], "'data' is missing"),
        (["train", "one.csv", "--members", "svm:tfid"], "Unknown representation 'tfid'"),
        (["train", "one.csv", "--config", "typo.yaml"], "Unknown setting 'fold'. Did you mean"),
        (["train", "one.csv", "--out", "one.csv"], "would overwrite the input"),
        (["train", "one.csv", "--label", "topic"], "'topic'"),
        (["train", "one.csv"], "at least two classes"),
        (["predict", "absent.wec", "one.csv"], "absent.wec"),
        (["evaluate", "one.csv", "one.csv"], "is damaged, or is not a wec model"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_bad_input_gets_one_line(wec, prefect_api, tmp_path, arguments, message):
    (tmp_path / "one.csv").write_text("text,label\nfirst text,a\nsecond text,a\n")
    (tmp_path / "typo.yaml").write_text("fold: 3\n")
    assert_one_line(wec(*arguments, env=prefect_api), message)
