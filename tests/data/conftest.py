import csv
import gzip
import io
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from wec.data.options import Reading
from wec.data.predictions import label_rows
from wec.data.training import read_corpus


def _delimited(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode()


def _encode(rows, suffix):
    records = [dict(zip(rows[0], row, strict=False)) for row in rows[1:]]
    buffer = io.BytesIO()
    if suffix == ".xlsx":
        workbook = openpyxl.Workbook()
        for row in rows:
            workbook.active.append(row)
        workbook.save(buffer)
    elif suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(records), buffer)
    elif suffix == ".json":
        buffer.write(json.dumps(records, indent=1).encode())
    elif suffix == ".jsonl":
        buffer.writelines(json.dumps(row, ensure_ascii=False).encode() + b"\n" for row in records)
    else:
        buffer.write(_delimited(rows, "\t" if suffix == ".tsv" else ","))
    return buffer.getvalue()


@pytest.fixture
def save(tmp_path):
    """Saves bytes, a string, or rows under a header in the format of the name's extension."""

    def save(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            content = _encode(content, "." + name.removesuffix(".gz").rpartition(".")[2])
        data = content.encode() if isinstance(content, str) else content
        path.write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return str(path)

    return save


@pytest.fixture
def read(save):
    def read(content, name="data.csv", **options):
        return read_corpus([save(content, name)], Reading(**options))

    return read


@pytest.fixture
def echo():
    """A model whose prediction shows the text that it was given."""
    return lambda texts: {
        "prediction": [f"<{text}>" for text in texts],
        "confidence": [0.5] * len(texts),
    }


@pytest.fixture
def predicted(save, echo, tmp_path):
    """The records that predicting gives, by way of JSON Lines."""

    def predicted(content, name="data.csv", columns=None, **options):
        output = tmp_path / "predicted.jsonl"
        label_rows([save(content, name)], str(output), echo, Reading(**options), columns)
        return [json.loads(line) for line in output.read_bytes().splitlines()]

    return predicted
