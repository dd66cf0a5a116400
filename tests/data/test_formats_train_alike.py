"""One table, saved in each way that the reader knows, trains the same model."""

import csv
import gzip
import io
import json

import numpy as np
import pandas as pd
import pytest

from wec import WECClassifier
from wec.data.options import Reading
from wec.data.training_set import read_corpus

ACCENTED = [
    "J'ai été débité deux fois, où est mon remboursement de 12 € ?",
    "Le prélèvement a été refusé à côté de la dernière échéance, désolé",
    "Ma facture détaillée est erronée, la période est déjà réglée",
]


@pytest.fixture(scope="module")
def rows(tickets):
    plain = [[text, label] for text, label in zip(*tickets, strict=True) if text.isascii()]
    return [[text, "billing"] for text in ACCENTED] + plain[:120]


def delimited(rows, header=("text", "label"), encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *rows] if header else rows)
    return text.getvalue().encode(encoding)


def by_pandas(method, **options):
    def save(rows):
        buffer = io.BytesIO()
        getattr(pd.DataFrame(rows, columns=["text", "label"]), method)(buffer, **options)
        return buffer.getvalue()

    return save


def spilled(rows):
    lines = [f"{label},{text}\n" for text, label in rows]
    unquoted = "".join(lines[:1]).encode()
    return b"label,text,,,\n" + unquoted + delimited([[b, a] for a, b in rows[1:]], None)


SAVED = {
    "semicolons.csv": lambda rows: delimited(rows, delimiter=";"),
    "bars.txt": lambda rows: delimited(rows, delimiter="|"),
    "tabs.tsv": lambda rows: delimited(rows, delimiter="\t"),
    "packed.csv.gz": lambda rows: gzip.compress(delimited(rows)),
    "excel-utf8.csv": lambda rows: delimited(rows, encoding="utf-8-sig"),
    "excel.csv": lambda rows: delimited(rows, encoding="cp1252"),
    "excel-unicode.txt": lambda rows: delimited(rows, encoding="utf-16", delimiter="\t"),
    "title.csv": lambda rows: b"Tickets of May\r\n\r\n" + delimited(rows),
    "gaps.csv": lambda rows: delimited([*rows[:5], [], ["", ""], *rows[5:]]),
    "trailing.csv": lambda rows: delimited([[*r, "", ""] for r in rows], ("text", "label", "", "")),
    "header.csv": lambda rows: delimited(rows, (" TEXT", "Label ")),
    "headless.csv": lambda rows: delimited(rows, None),
    "spilled.csv": spilled,
    "case.csv": lambda rows: delimited([[rows[0][0], " Billing"], *rows[1:]]),
    "book.xlsx": by_pandas("to_excel", index=False),
    "really-a-book.csv": by_pandas("to_excel", index=False),
    "table.parquet": by_pandas("to_parquet"),
    "array.json": lambda rows: json.dumps([{"text": a, "label": b} for a, b in rows]).encode(),
    "lines.jsonl": by_pandas("to_json", orient="records", lines=True),
    "fasttext.txt": lambda rows: "".join(f"__label__{b} {a}\n" for a, b in rows).encode(),
}


@pytest.fixture(scope="module")
def check(rows):
    texts, labels = zip(*rows, strict=True)
    expected = WECClassifier().fit(texts, labels)

    def check(source):
        corpus = read_corpus([str(source)], Reading())
        model = WECClassifier().fit(corpus.texts, corpus.labels)
        assert model.classes_.tolist() == expected.classes_.tolist()
        assert np.array_equal(model.predict_proba(texts), expected.predict_proba(texts))

    return check


@pytest.mark.parametrize("name", SAVED)
def test_one_file(check, rows, tmp_path, name):
    (tmp_path / name).write_bytes(SAVED[name](rows))
    check(tmp_path / name)


def test_a_glob(check, rows, tmp_path):
    (tmp_path / "part1.csv").write_bytes(delimited(rows[:50]))
    (tmp_path / "part2.csv").write_bytes(delimited(rows[50:], delimiter=";"))
    check(tmp_path / "part*.csv")


def test_a_folder_for_each_class(check, rows, tmp_path):
    for number, (text, label) in enumerate(rows):
        (tmp_path / label).mkdir(exist_ok=True)
        (tmp_path / label / f"ticket-{number * 7919 % 1000}.txt").write_text(text, encoding="utf-8")
    check(tmp_path)
