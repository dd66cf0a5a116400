"""Arbitrary Unicode through the reader and the writer."""

import csv
import io
import json
import unicodedata

import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from wec.data.options import Reading
from wec.prediction.rows import label_rows

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
any_text = st.text(st.characters(codec="utf-8") | st.sampled_from("\"',;|\t\r\n\\ =+-@\0"))
filled_text = any_text.filter(str.strip)
# Numbered, so that no two differ only in case and none is a list of the others.
labelled_rows = st.lists(st.tuples(filled_text, filled_text), min_size=1, max_size=8).map(
    lambda rows: [[text, f"{n}:{label}"] for n, (text, label) in enumerate(rows)]
)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "csv.gz", "json", "jsonl", "parquet"])
@seeded
@given(rows=labelled_rows)
def test_reading_returns_what_was_saved(read, suffix, rows):
    corpus = read([["text", "label"], *rows], f"data.{suffix}")
    assert corpus.texts == [io.StringIO(text.strip(), newline=None).read() for text, _ in rows]
    assert corpus.labels == [unicodedata.normalize("NFC", label.strip()) for _, label in rows]


def load(path):
    if path.suffix == ".parquet":
        return [list(row.values()) for row in pq.read_table(path).to_pylist()]
    if path.suffix == ".jsonl":
        return [list(json.loads(line).values()) for line in path.read_bytes().splitlines()]
    if path.suffix == ".xlsx":
        sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False)
        return sheet.to_python()[1:]
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
@seeded
@given(
    rows=st.lists(st.tuples(any_text, any_text).map(list), min_size=1, max_size=8),
    label=filled_text,
)
def test_writing_keeps_every_cell(save, tmp_path, suffix, rows, label):
    source, output = save([["text", "other"], *rows], "in.jsonl"), tmp_path / f"out.{suffix}"

    def predict(texts):
        return {"prediction": [label] * len(texts)}

    label_rows([source], str(output), predict, Reading(), None, escape_formulas=False)
    assert load(output) == [[*row, label] for row in rows]


@seeded
@given(body=any_text | st.binary())
def test_no_content_crashes_a_prediction(predicted, body):
    content = b"text,id\nhello,1\n" + (body.encode() if isinstance(body, str) else body)
    assert predicted(content, encoding="utf-8")[0]["prediction"] == "<hello>"
