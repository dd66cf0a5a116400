import csv
import json

import numpy as np
import pytest
from scipy import stats

from flows.benchmark import benchmark
from flows.train import train
from wec.benchmark import published, wec_paper
from wec.benchmark.results import SetResults
from wec.benchmark.significance import corrected_t_test

MEMBERS = ["svm:words", "nb:tf"]


def save(path, texts, labels):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *zip(texts, labels, strict=True)])
    return str(path)


def records(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_it_scores_as_train_does_from_the_same_cache(prefect_api, tickets, tmp_path):
    texts, labels = tickets[0], [f"=$<b>{label}|$" for label in tickets[1]]
    data = save(tmp_path / "data/own/train.csv", texts[::2], labels[::2])
    test = save(tmp_path / "data/own/test.csv", texts[1::2] + texts[:1], labels[1::2] + labels[:1])
    same = {"members": MEMBERS, "preset": "fast", "store": str(tmp_path / "store")}
    trained = train(data, test=test, **same)
    out = tmp_path / "out"
    result = benchmark("wec", data=str(tmp_path / "data"), out=str(out), **same)
    assert result["tasks_run"] == 1
    assert result["notes"][0] == f"own: {trained['notes'][0]}"
    assert result["notes"][1].startswith("own: 1 of 213 test rows are copies")
    ours = {row["method"]: float(row["ours"]) for row in records(out / "table-2-accuracy.csv")}
    assert ours["WEC"] == pytest.approx(100 * trained["accuracy"])
    expected = trained["test"]["members"]["svm:words"]["accuracy"]
    assert ours["svm:words"] == pytest.approx(100 * expected)
    assert (out / "figure-2.png").read_bytes().startswith(b"\x89PNG")
    assert "<b>" not in (out / "report.md").read_text()
    assert all(row["class"].startswith("'=") for row in records(out / "table-4.csv"))


def test_the_command_runs_a_grid_and_resumes(wec, prefect_api, tickets, tmp_path):
    save(tmp_path / "data/fbis.csv", *tickets)
    flags = ["--data", "data", "--repeats", 1, "--splits", 2, "--sizes", "10,300", "--json"]
    flags += ["--rates", "0.5,0.7", "--members", "bagging_rs:words,svm:words"]
    done = wec("benchmark", "bagging-rs", *flags, env=prefect_api)
    assert done.returncode == 0, done.stderr
    assert "were not found: ohscal, la1, la2" in done.stderr
    out = tmp_path / "benchmark-bagging-rs"
    scores = records(out / "scores.csv")
    assert len(scores) == 2 * (2 * 2 + 2 + 1)
    svm = {
        size: np.mean([float(s["accuracy"]) for s in scores if (s["method"], s["size"]) == key])
        for size in ("10", "300")
        for key in [("svm:words", size)]
    }
    assert svm["300"] > svm["10"] + 0.1
    table = {row["method"]: row for row in json.loads(done.stdout)["tables"]["table-1"]}
    assert table["svm:words"]["ours"] == pytest.approx(100 * svm["300"])
    assert table["svm:words"]["published"] == 84.55
    assert f"{100 * svm['300']:.2f} (84.55)" in (out / "report.md").read_text()

    lost = next((tmp_path / ".wec/artifacts/score_grid").iterdir())
    lost.unlink()
    again = benchmark(
        "bagging-rs",
        **{"data": str(tmp_path / "data"), "store": str(tmp_path / ".wec"), "out": str(out)},
        **{"repeats": 1, "splits": 2, "sizes": [10, 300], "rates": [0.5, 0.7]},
        members=["bagging_rs:words", "svm:words"],
    )
    assert again["tasks_run"] == 1
    assert records(out / "scores.csv") == scores


def test_the_published_scores_give_the_published_ranks():
    accuracy, macro_f1 = published.TABLE_II.values()
    results = [
        SetResults(
            name,
            published.TRAINING_ROWS[name],
            [
                [
                    {"method": m, "accuracy": v / 100, "macro_f1": macro_f1[name][m] / 100}
                    for m, v in own.items()
                ]
            ],
            {"WEC": {"rf:tf": {"a": 1.0}}},
        )
        for name, own in accuracy.items()
    ]
    tables = {table.name: table for table in wec_paper.document(results, []).tables}
    mean = {c.row: c for c in tables["table-3-accuracy"].cells if c.column == "mean rank"}
    for method, rank in {"WEC": 1.6, "svm:tfidf": 2.5, "rf:tf": 8.9, "xgb:tfidf": 10.7}.items():
        assert (mean[method].ours, mean[method].published) == pytest.approx((rank, rank))


def test_the_corrected_t_is_the_plain_one_shrunk_for_overlap():
    differences = np.random.default_rng(0).normal(0.3, 1, 20)
    t, p = corrected_t_test(differences, folds=4)
    assert t == pytest.approx(stats.ttest_1samp(differences, 0).statistic / np.sqrt(1 + 20 / 3))
    assert p == pytest.approx(2 * stats.t(19).cdf(-abs(t)))
    assert corrected_t_test(np.zeros(20), folds=4) == (0, 1)
