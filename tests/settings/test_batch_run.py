from pathlib import Path

import pytest

from wec.prediction.rows import label_rows
from wec.settings.batch_run import BatchRun


@pytest.fixture
def batch(save, echo, tmp_path):
    def batch(text, out):
        run = BatchRun(model="m", data=save(f"text\n{text}\n"), out=f"{tmp_path}/out/{out}")
        name, notes = run.write(
            run.check("m"), lambda to: label_rows(run.data, to, echo, run.reading, None)
        )
        return Path(name), notes

    return batch


@pytest.mark.parametrize("suffix", [".csv", ".csv.gz", ".jsonl.zst", ".parquet", ".xlsx"])
def test_earlier_results_of_the_day_are_kept(batch, suffix):
    first, notes = batch("one", "{date}" + suffix)
    earlier = first.read_bytes()
    assert batch("one", "{date}" + suffix) == (first, notes) == (first, [])
    second, notes = batch("two", "{date}" + suffix)
    assert second.name == first.name.replace(suffix, f"-2{suffix}") and second.name in notes[0]
    assert batch("two", "{date}" + suffix)[0] == second
    assert set(first.parent.iterdir()) == {first, second}
    assert first.read_bytes() == earlier != second.read_bytes()


def test_a_fixed_name_is_replaced(batch):
    assert batch("one", "x.csv") == batch("two", "x.csv")
