import csv
import io
import json
import pickle
import sys

import pyarrow.parquet as pq
import pytest

from wec import InputError, WECClassifier
from wec.data.options import Reading
from wec.prediction import rows as predictions
from wec.prediction.abstention import Coverage
from wec.prediction.labelling import Labeller
from wec.settings.rule import RuleOptions

SURE = "I was charged twice, please refund the payment"
FOREIGN = "Привет, где моя посылка?"


def rows_of(output):
    return list(csv.DictReader(io.StringIO(output)))


def test_runners_up_follow_the_probabilities(classifier):
    table = classifier.label([SURE], top_k=99)
    ranked = sorted(zip(classifier.predict_proba([SURE])[0], classifier.classes_, strict=True))
    suffixes = ["", *(f"_{rank}" for rank in range(2, len(ranked) + 1))]
    assert len(table) == 2 * len(ranked) + 1
    for suffix, (probability, label) in zip(suffixes, reversed(ranked), strict=True):
        assert table[f"prediction{suffix}"] == [label]
        assert table[f"confidence{suffix}"] == [pytest.approx(probability, abs=1e-4)]
    with pytest.raises(InputError, match="1 or more"):
        classifier.label([SURE], top_k=0)


def test_it_abstains_exactly_below_the_threshold(classifier, tickets):
    texts = [" ".join(text.split()[:3]) for text in tickets[0]]
    precision = Coverage(classifier.scores_).best_precision()
    threshold = Coverage(classifier.scores_).require(precision).threshold
    table = classifier.label(texts, min_precision=precision, top_k=2)
    assert table["prediction_1"] == classifier.predict(texts).tolist()
    assert {None, "low confidence"} <= set(table["prediction_note"])
    for row, confidence in enumerate(table["confidence"]):
        if table["prediction_note"][row] != "no known words":
            expected = table["prediction_1"][row] if confidence >= threshold else None
            assert table["prediction"][row] == expected


@pytest.mark.parametrize(
    "members", [None, ["nb:tf"], ["nbsvm:chars"], ["mnb:pairs", "svm:letters"]]
)
def test_a_text_with_nothing_known_is_marked_and_never_labelled(tickets, members):
    model = WECClassifier(members=members, folds=2).fit(*tickets)
    odd = [FOREIGN, "我的14个包裹在哪里", "xqzv kjhwq", "?!...", "Привет 14", "жук " * 200]
    table = model.label([SURE, "жук " * 40 + SURE, "", " \u200b\n", *odd], min_precision=0.3)
    assert table["prediction_note"] == [None] * 2 + ["empty text"] * 2 + ["no known words"] * 6
    assert table["prediction"][0] == "billing"
    assert table["prediction"][2:] == [None] * 8


def test_chance_matches_in_a_large_vocabulary_are_not_knowledge():
    def words(letters, numbers):
        return " ".join("".join(letters[int(digit)] for digit in str(n)) for n in numbers)

    texts = [words("abcdefghij", range(n, n + 500)) for n in range(0, 200_000, 500)]
    model = WECClassifier(members=["mnb:words"], folds=2).fit(texts, ["x", "y"] * 200)
    foreign = [words("абвгдежзик", range(n, n + 20)) for n in range(0, 10_000, 20)]
    # A twentieth of the hashes are in use, so most of these have a match.
    assert model.label(foreign)["prediction_note"].count("no known words") > 490
    known = [words("abcdefghij", range(199_000, 199_000 + size)) for size in (1, 2, 30)]
    assert "no known words" not in model.label(known)["prediction_note"]


def test_an_estimator_that_has_labelled_can_still_be_pickled(classifier):
    table = classifier.label([SURE, ""])
    assert pickle.loads(pickle.dumps(classifier)).label([SURE, ""]) == table


@pytest.mark.parametrize("from_stdin", [False, True])
@pytest.mark.parametrize(("odd", "notes"), [(SURE, None), (FOREIGN, ["", "no known words"])])
def test_the_note_has_a_column_only_if_a_row_needs_it(
    classifier, tmp_path, monkeypatch, from_stdin, odd, notes
):
    source, out = tmp_path / "new.txt", tmp_path / "out.csv"
    source.write_text(f"{SURE}\n{odd}\n", "utf-8")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(source.read_bytes())))
    Labeller(classifier.model_).label_files(
        ["-" if from_stdin else str(source)], str(out), Reading()
    )
    rows = rows_of(out.read_text("utf-8"))
    assert [row.pop("prediction_note", None) for row in rows] == (notes or [None, None])
    assert list(rows[1]) == ["text", "prediction", "confidence"]
    assert rows[1]["prediction"]


def test_an_odd_text_late_in_standard_input_is_reported(classifier, tmp_path, monkeypatch):
    monkeypatch.setattr(predictions, "BATCH_ROWS", 2)
    lines = f"{SURE}\n" * 4 + f"{FOREIGN}\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines.encode())))
    out = tmp_path / "out.csv"
    notes = Labeller(classifier.model_).label_files(["-"], str(out), Reading())
    assert notes[0] == "Row 5 of standard input: no known words."
    assert len(rows_of(out.read_text("utf-8"))) == 5


def test_abstaining_keeps_the_type_of_the_labels(tickets, tmp_path):
    texts, labels = tickets
    model = WECClassifier(members=["svm:words"]).fit(texts, [int(x == "billing") for x in labels])
    labeller = Labeller(model.model_)
    source, out = tmp_path / "new.json", tmp_path / "out.parquet"
    source.write_text(json.dumps([{"text": ""}, {"text": SURE}]))
    labeller.label_files(
        [str(source)], str(out), Reading(), labeller.rule(RuleOptions(min_precision=0.5))
    )
    assert pq.read_table(out)["prediction"].to_pylist() == [None, 1]


def test_the_command_abstains_and_says_what_to_expect(wec, model_path, classifier):
    arguments = ["--min-precision", "0.8", "--top-k", "2"]
    done = wec("predict", model_path, "-", *arguments, stdin=f"{SURE}\n\n")
    sure, empty = rows_of(done.stdout)
    assert (sure["prediction"], sure["prediction_note"]) == ("billing", "")
    assert sure["prediction_2"] not in ("", "billing")
    assert (empty["prediction"], empty["prediction_note"]) == ("", "empty text")
    coverage = Coverage(classifier.scores_).require(0.8).coverage
    assert f"Expected coverage: {coverage:.1%}" in done.stderr
    assert all(name in done.stderr for name in classifier.classes_)


def test_the_command_refuses_a_precision_out_of_reach(wec, model_path, tmp_path):
    done = wec("predict", model_path, "-", "--min-precision", "0.999", "-o", "x.csv", stdin=SURE)
    assert done.returncode == 1
    assert done.stderr.startswith("Error: This model cannot reach a precision of 0.999")
    assert not (tmp_path / "x.csv").exists()
