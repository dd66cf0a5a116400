"""Time to refusal past each input limit, and peak memory of prediction as the file grows.

    python benchmarks/limits.py [--gigabytes 2] [--cap 4] [--scratch FOLDER]

It runs the installed `wec` command, watches the resident memory of the command and all its
children, and stops a run that passes the cap. It needs twice the file's size in free disk.
"""

import argparse
import contextlib
import gzip
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple

import psutil

from wec.data import limits

WEC = Path(sys.executable).with_name("wec")
HEADER = b"text,label\n"
TOPICS = {"billing": "refund card invoice charge", "shipping": "parcel courier late box"}
FILLER = "the my was is please again today why not order help"


class Run(NamedTuple):
    status: int
    seconds: float
    peak_bytes: int
    last_line: str


def run(arguments: list[str], folder: Path, cap: float) -> Run:
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as log:
        process = psutil.Popen([WEC, *arguments], cwd=folder, stdout=subprocess.DEVNULL, stderr=log)
        while process.poll() is None and peak <= cap:
            with contextlib.suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.05)
        if process.poll() is None:
            process.terminate()
        status = process.wait()
        log.seek(0)
        last_line = "OVER THE CAP" if peak > cap else log.read().strip().rpartition("\n")[2]
    return Run(status, time.perf_counter() - start, peak, last_line)


def tickets(count: int) -> bytes:
    rng = random.Random(0)
    rows = []
    for label in rng.choices(list(TOPICS), k=count):
        words = rng.choices(f"{TOPICS[label]} {FILLER}".split(), k=80)
        rows.append(f"{' '.join(words)},{label}\n")
    return "".join(rows).encode()


def filling(block: bytes, size: float) -> Iterator[bytes]:
    """Copies of the block that come to just over `size` bytes."""
    return repeat(block, int(size // len(block)) + 1)


def save(path: Path, *parts: Iterable[bytes]) -> str:
    with gzip.open(path, "wb", 1) if path.suffix == ".gz" else path.open("wb") as file:
        file.writelines(chain(*parts))
    return path.name


def inputs_past_the_limits(folder: Path) -> Iterator[tuple[str, str]]:
    start, words = [HEADER, tickets(200)], b"word " * 200_000
    long_text = filling(words, limits.MAX_TEXT_CHARACTERS)
    yield "text length", save(folder / "text.csv", start, long_text, [b",billing\n"])
    long_row = filling(words, 20 * limits.MAX_ROW_CHARACTERS)
    yield "row length", save(folder / "row.csv.gz", start, long_row)
    yield "columns", save(folder / "wide.csv", start, [b"x," * (limits.MAX_COLUMNS + 1)])
    classes = (b"some text,class %d\n" % (row // 2) for row in range(100 * limits.MAX_CLASSES))
    yield "classes", save(folder / "classes.csv", start, classes)
    rows = repeat(b"hi,billing\n" * 1000, limits.MAX_TRAINING_ROWS // 1000)
    yield "training rows", save(folder / "rows.csv.gz", start, rows)
    unpacked = filling(tickets(10) * 200, limits.MAX_TRAINING_BYTES)
    yield "unpacked size", save(folder / "large.csv.gz", start, unpacked)
    records = filling(b'{"text": "hi", "label": "a"},\n' * 9999, limits.MAX_JSON_DOCUMENT_BYTES)
    yield "JSON size", save(folder / "large.json.gz", [b"["], records, [b"{}]"])
    with (
        zipfile.ZipFile(folder / "large.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
        book.open("xl/sharedStrings.xml", "w") as part,
    ):
        part.writelines(filling(words, limits.MAX_WORKBOOK_BYTES))
    yield "workbook size", "large.xlsx"


def report(title: str, result: Run) -> None:
    figures = f"exit {result.status:<3} {result.seconds:7.1f} s {result.peak_bytes / 1e6:6.0f} MB"
    print(f"{title:<26} {figures}  {result.last_line[:110]}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--gigabytes", type=float, default=2, help="size of the largest CSV file")
    parser.add_argument("--cap", type=float, default=4, help="memory cap in gigabytes")
    parser.add_argument("--scratch", type=Path, help="folder for the generated files")
    parser.add_argument("--only", choices=["refusals", "memory"], help="run one half")
    options = parser.parse_args()
    cap = options.cap * 1e9
    failures = 0
    with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
        folder = Path(scratch)
        if options.only != "memory":
            for title, name in inputs_past_the_limits(folder):
                result = run(["train", name, "--out", "refused.wec"], folder, cap)
                report(f"train past {title}", result)
                failures += result.status == 0 or "limit" not in result.last_line
        if options.only != "refusals":
            name = save(folder / "small.csv", [HEADER, tickets(200)])
            report("train on 200 rows", run(["train", name, "--out", "model.wec"], folder, cap))
            for share in (0.05, 0.25, 1):
                size = share * options.gigabytes * 1e9
                name = save(folder / "new.csv", [HEADER], filling(tickets(2000), size))
                result = run(["predict", "model.wec", name, "-o", "out.csv"], folder, cap)
                report(f"predict {size / 1e6:,.0f} MB", result)
                failures += result.status != 0
                (folder / "out.csv").unlink(missing_ok=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
