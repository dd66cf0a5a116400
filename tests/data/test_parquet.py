"""Times that Python's `datetime` cannot hold."""

import json
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq

NANOSECONDS = 1_700_000_000_123_456_789
STAMP = pa.timestamp("ns")
TIMES = pa.table(
    {
        "text": ["a", "b"],
        "at": pa.array([NANOSECONDS, 0], STAMP),
        "zoned": pa.array([NANOSECONDS, None], pa.timestamp("ns", "Europe/Oslo")),
        "far": pa.array([10**15, 0], pa.timestamp("ms")),
        "day": pa.array([3_000_000, -800_000], pa.date32()),
        "clock": pa.array([1, 1000], pa.time64("ns")),
        "taken": pa.array([1, None], pa.duration("ns")),
        "events": pa.array(
            [[{"at": NANOSECONDS, "day": 3_000_000}], None],
            pa.list_(pa.struct({"at": STAMP, "day": pa.date32()})),
        ),
        "by_key": pa.array([[("k", NANOSECONDS)], []], pa.map_(pa.string(), STAMP)),
    }
)
WITHOUT_PANDAS = """
import sys

class Absent:
    def find_spec(name, *_):
        if name == "pandas":
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, Absent)
from wec.data.options import Reading
from wec.prediction.rows import label_rows

for out in ("out.parquet", "out.jsonl", "out.csv", "out.xlsx"):
    label_rows(["in.parquet"], out, lambda texts: {"prediction": texts}, Reading(), None)
"""


def test_they_survive_without_pandas(tmp_path):
    pq.write_table(TIMES, tmp_path / "in.parquet")
    subprocess.run([sys.executable, "-c", WITHOUT_PANDAS], cwd=tmp_path, check=True)
    assert pq.read_table(tmp_path / "out.parquet").drop_columns("prediction").equals(TIMES)
    exact = "2023-11-14T22:13:20.123456789"
    assert json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0]) == {
        "text": "a",
        "at": exact,
        "zoned": exact + "+00:00",
        "far": "33658-09-27T01:46:40.000",
        "day": "10183-09-21",
        "clock": "00:00:00.000000001",
        "taken": "1 ns",
        "events": [{"at": exact, "day": "10183-09-21"}],
        "by_key": [["k", exact]],
        "prediction": "a",
    }


def test_a_far_date_from_spark_does_not_wrap_around(predicted, tmp_path):
    table = pa.table({"text": ["a"], "end": pa.array([253_402_214_400], pa.timestamp("s"))})
    pq.write_table(table, tmp_path / "in", use_deprecated_int96_timestamps=True, store_schema=False)
    assert predicted((tmp_path / "in").read_bytes())[0]["end"] == "9999-12-31T00:00:00"
