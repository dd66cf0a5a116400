import csv
import json

import numpy as np

from wec.data.options import Reading
from wec.data.training_set import read_corpus
from wec.trust.audit import audit

QUICK = ["--members", "svm:words,mnb:bigrams", "--folds", "3", "--json"]


def test_rows_are_ranked_by_doubt_and_conflicts_are_grouped():
    texts = ["a", "Same  text", "b", "same text", "c", "c", "unjudged"]
    labels = np.array([0, 0, 0, 1, 1, 1, 1])
    first = np.array([0.3, 0.8, 0.01, 0.8, 0.1, 0.1])
    found = audit(texts, labels, np.arange(6), np.column_stack([first, 1 - first]))
    assert found.ranked(labels).tolist() == [2, 3, 0, 1]
    assert found.ranked(labels, everything=True).tolist() == [2, 3, 0, 1, 4, 5, 6]
    assert found.doubted(labels).tolist() == [True, False, True, True, False, False, False]
    assert found.conflicts.tolist() == [0, 1, 0, 1, 0, 0, 0]


def test_the_corpus_knows_where_each_row_came_from(tmp_path):
    table = tmp_path / "rows.csv"
    table.write_text('Export\ntext,label\n"two\nlines",a\n\nno label,\nlast one,b\n')
    (tmp_path / "texts" / "a").mkdir(parents=True)
    (tmp_path / "texts" / "a" / "one.txt").write_text("in a file")
    corpus = read_corpus([str(table), str(tmp_path / "texts")], Reading())
    assert corpus.numbers[:2] == [3, 6]
    assert corpus.files == [str(table), str(table), str(tmp_path / "texts" / "a" / "one.txt")]


def test_the_command_finds_planted_errors_from_the_cache_of_training(
    wec, prefect_api, tickets, tmp_path
):
    rows = [
        ["text", "label"],
        ["a row without a label", ""],
        *map(list, zip(*tickets, strict=True)),
    ]
    wrong = [
        ["=Please refund the invoice, my card was charged twice", "bug"],
        ["I forgot my password and cannot log in to my account", "billing"],
    ]
    rows[50:50], rows[300:300] = wrong[:1], wrong[1:]
    rows += [[rows[2][0].upper(), "account"], ["the only one of its kind", "rare"]]
    with (tmp_path / "rows.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    assert wec("train", "rows.csv", *QUICK, env=prefect_api).returncode == 0

    done = wec("audit", "rows.csv", "-o", "audit.csv", *QUICK, env=prefect_api)
    result = json.loads(done.stdout)
    assert (result["tasks_run"], result["conflicts"]) == (1, 1)
    assert "Could not judge 1 row" in done.stderr
    with (tmp_path / "audit.csv").open(encoding="utf-8", newline="") as file:
        listed = list(csv.DictReader(file))
    for row in listed:
        assert rows[int(row["row"]) - 1] == [row["text"].removeprefix("'"), row["label"]]
    top = {row["row"]: row for row in listed[:5]}
    assert (top["51"]["suggested"], top["301"]["suggested"]) == ("billing", "account")
    assert top["51"]["text"].startswith("'=")
    scores = [float(row["score"]) for row in listed]
    assert scores == sorted(scores, reverse=True)
    assert {int(row["row"]) for row in listed if row["conflict"]} == {3, len(rows) - 1}
    assert "rare" not in [row["label"] for row in listed]


def test_the_command_never_overwrites_its_input(wec, tmp_path):
    (tmp_path / "rows.csv").write_text("text,label\na,b\n")
    done = wec("audit", "rows.csv", "-o", "rows.csv")
    assert done.returncode == 1
    assert "would overwrite the input" in done.stderr
