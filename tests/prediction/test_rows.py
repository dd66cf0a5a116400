import datetime
import gzip
import io
import json
import subprocess
import sys
import tracemalloc
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from wec.data import limits
from wec.data.corpus import Columns
from wec.data.formats import excel
from wec.data.options import Reading
from wec.errors import InputError
from wec.prediction import rows as predictions
from wec.prediction.rows import label_rows


@pytest.fixture
def run(echo, tmp_path):
    def run(sources, name, **options):
        label_rows(sources, str(tmp_path / name), echo, Reading(), None, **options)
        return tmp_path / name

    return run


def answers(rows):
    return [row["prediction"] for row in rows]


def test_csv_goes_to_standard_output_with_the_other_columns_intact(save, echo, capsys):
    source = save('id;Text;zip\n007;"a, b";01\n2;;\n')
    assert label_rows([source], None, echo, Reading(), None) == []
    assert capsys.readouterr().out == (
        'id,Text,zip,prediction,confidence\n007,"a, b",01,"<a, b>",0.5\n2,,,<>,0.5\n'
    )


@pytest.mark.parametrize(
    ("content", "name", "expected"),
    [
        (
            'Hi, it broke\n\n"So, what\nmessage\n',
            "d.txt",
            ["Hi, it broke", "", '"So, what', "message"],
        ),
        ("question\npaid 1,000\n", "d.txt", ["question", "paid 1,000"]),
        ("[urgent] help\n{name} is wrong\n", "d.txt", ["[urgent] help", "{name} is wrong"]),
        ('text\none\n\n""\na, b\n\n', "d.csv", ["one", "", "", "a, b"]),
        ("Hi, it broke\nWell, so what\n", "d.csv", ["Hi, it broke", "Well, so what"]),
        ("hello\n\nmessage\nbye\n", "d.csv", ["hello", "", "message", "bye"]),
        (
            "1,it broke again today\n2,it never came here\n",
            "d.csv",
            ["it broke again today", "it never came here"],
        ),
        ([["text"], ["one"], [None], ["two"]], "d.xlsx", ["one", "", "two"]),
        ('["one", "two"]', "d.json", ["one", "two"]),
        ("text,id\n", "d.csv", []),
    ],
)
def test_one_row_out_for_each_row_in(predicted, content, name, expected):
    assert answers(predicted(content, name)) == [f"<{text}>" for text in expected]


def test_standard_input_is_lines(echo, monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"text\n\ncaf\xc3\xa9\n\xff\n")))
    notes = label_rows(["-"], None, echo, Reading(), Columns(("body",), "team"))
    lines = capsys.readouterr().out.splitlines()
    assert lines[1:] == ["text,<text>,0.5", ",<>,0.5", "café,<café>,0.5", "\\udcff,,"]
    assert notes[0].startswith("Row 4 of standard input has characters that are invalid")


def test_remembered_columns(predicted):
    both = Columns(("subject", "body"), "team")
    assert answers(predicted("BODY,text,Subject\nb,t,s\n", columns=both)) == ["<s\nb>"]
    assert answers(predicted("id,message\n1,hi\n", columns=both)) == ["<hi>"]
    with pytest.raises(InputError, match="lacks the text column 'subject'"):
        predicted("id,body\n1,b\n", columns=both)
    for content in ("id,city,team\n1,Oslo,a\n2,Rome,b\n", "id,team\n1,billing\n2,shipping\n"):
        with pytest.raises(InputError, match="holds the text"):
            predicted(content, columns=both)


def test_an_existing_prediction_is_kept(predicted):
    assert predicted("text,Prediction,previous_prediction\nhi,old,older\n") == [
        {
            "text": "hi",
            "previous_previous_Prediction": "old",
            "previous_prediction": "older",
            "prediction": "<hi>",
            "confidence": 0.5,
        }
    ]


def test_an_unusable_row_gets_a_reason(predicted, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TEXT_CHARACTERS", 5)
    content = '{"text": "a"}\n{broken\n{"text": "too long"}\n{"text": [1]}\n{"text": "b"}\n'
    rows = predicted(content, "d.jsonl")
    assert answers(rows) == ["<a>", None, None, None, "<b>"]
    assert rows[0]["prediction_error"] is None
    assert rows[1]["prediction_error"] == "Row 2 is not valid JSON."
    assert rows[1]["unparsed"] == "{broken"
    assert "limit of 5 characters" in rows[2]["prediction_error"]


def test_late_keys_and_other_files_columns_are_kept(save, run):
    first = save('{"text": "a"}\n' * 1500 + '{"text": "b", "late": {"x": 1}}\n', "1.jsonl")
    lines = run([first, save("n,text\n7,c\n")], "out.tsv").read_text().splitlines()
    assert lines[0] == "text\tlate\tn\tprediction\tconfidence"
    assert lines[-2:] == ['b\t"{""x"": 1}"\t\t<b>\t0.5', "c\t\t7\t<c>\t0.5"]


def test_formulas(save, run):
    texts = ["=1+1", "+A1", "-x", "@SUM(A1)", "\t=1", "-1.5", "+3e4", "<r>&</r>"]
    source = save([["text"], *[[text] for text in texts]], "d.json")

    def first_cells(**options):
        lines = run([source], "out.csv", **options).read_text().splitlines()
        return [line.partition(",")[0] for line in lines[1:]]

    assert first_cells() == ["'" + text for text in texts[:5]] + texts[5:]
    assert first_cells(escape_formulas=False) == texts
    cells = openpyxl.load_workbook(run([source], "out.xlsx")).active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in texts]
    assert pq.read_table(run([source], "out.parquet"))["text"].to_pylist() == texts
    records = json.loads(gzip.decompress(run([source], "out.json.gz").read_bytes()))
    assert [record["text"] for record in records] == texts


def test_a_terminal_gets_no_control_characters(save, echo, monkeypatch):
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(Terminal()))
    label_rows([save("text\n\x1b[2Jhi\x9b\n")], None, echo, Reading(), None)
    assert sys.stdout.buffer.getvalue().splitlines()[1] == rb"\x1b[2Jhi\x9b,<\x1b[2Jhi\x9b>,0.5"


def test_types_survive(save, run, tmp_path):
    table = pa.table(
        {
            "text": pa.array(["a", None], pa.large_string()),
            "id": [2**60, None],
            "price": [Decimal("1.10"), None],
            "day": [datetime.date(2024, 1, 31), None],
            "tags": [["x"], []],
            "kind": pa.array(["k", "k"]).dictionary_encode(),
        }
    )
    source = str(tmp_path / "in.parquet")
    pq.write_table(table, source)
    written = pq.read_table(run([source], "out.parquet"))
    assert written.select(table.column_names).equals(table)
    assert written["confidence"].type == pa.float64()
    row = list(openpyxl.load_workbook(run([source], "out.xlsx")).active.values)[1]
    assert row == (
        "a",
        str(2**60),
        "1.10",
        datetime.datetime(2024, 1, 31),
        '["x"]',
        "k",
        "<a>",
        0.5,
    )
    mixed = save([["text", "n", "any"], ["a", 1, 1], ["b", 2, "two"]], "in.jsonl")
    written = pq.read_table(run([mixed], "out.parquet")).to_pydict()
    assert (written["n"], written["any"]) == ([1, 2], ["1", "two"])


def test_excel_output_that_would_lose_something_is_refused(save, run, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="longer than Excel's 32,767 characters"):
        run([save("text\n" + "😀" * 17_000)], "out.xlsx")
    monkeypatch.setattr(excel, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="holds 2 rows"):
        run([save("text\na\nb\n")], "out.xlsx")
    assert [path.name for path in tmp_path.iterdir()] == ["data.csv"]


@pytest.mark.parametrize("name", ["data.csv", "link.csv", "model"])
def test_never_over_the_input_or_the_model(save, run, tmp_path, name):
    source, model = save("text\na\n"), save("model", "model")
    (tmp_path / "link.csv").symlink_to(source)
    with pytest.raises(InputError, match="would overwrite"):
        run([source], name, protected=[model])
    assert (Path(source).read_text(), Path(model).read_text()) == ("text\na\n", "model")


def test_an_unknown_output_format(save, run):
    with pytest.raises(InputError, match="End its name in"):
        run([save("text\na\n")], "out.xls")


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_memory_does_not_grow_with_the_file(save, run, monkeypatch, suffix):
    monkeypatch.setattr(predictions, "BATCH_ROWS", 100)

    def peak(count):
        source = save([["text"], *[[f"{n} " + "w" * 1000] for n in range(count)]], f"d.{suffix}")
        tracemalloc.start()
        run([source], f"out.{suffix}")
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return peak

    assert peak(6000) < peak(2000) + 2**20


def test_csv_prediction_loads_no_large_library(save):
    script = (
        "import sys; from wec.data import options; from wec.prediction import rows;"
        "rows.label_rows(sys.argv[1:], '/dev/null', lambda texts: {'prediction': texts},"
        "options.Reading(), None); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script, save("text\na\n")], text=True)
    assert not {"pandas", "pyarrow", "openpyxl", "sklearn", "s3fs"} & set(loaded.split())


@pytest.mark.parametrize("content", ["id\n1\n2\n", "label\nbilling\nbug\n"])
def test_a_lone_id_or_label_column_is_not_taken_for_the_text(predicted, content):
    with pytest.raises(InputError, match="Cannot tell which column"):
        predicted(content, columns=Columns(("text",), "label"))
