"""Each feature through each interface, on generated corpora of several shapes.

python benchmarks/scale.py [--shapes 100 10k ...] [--only train] [--preset fast] [--scratch DIR]

Commands are whole processes with an empty store and their own Prefect server. Flows run in this
process, on a server that is up. Memory is the peak over a command's processes.
"""

import argparse
import http.client
import json
import logging
import math
import re
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from latency import seconds
from limits import WEC, run
from synthetic import generate, write

from flows.runtime.api import prefect_api
from wec import WECClassifier, load

SHAPES = {  # rows, classes, words a text
    "100": (100, 14, 50),
    "10k": (10_000, 14, 50),
    "56k": (56_000, 14, 50),
    "560k": (560_000, 14, 50),
    "500-classes": (10_000, 500, 50),
    "20k-words": (500, 14, 20_000),
}
_REQUEST_CHARACTERS = 900_000

Figures = Iterator[tuple[str, str]]


def command(folder: Path, *arguments: str) -> str:
    result = run(list(arguments), folder, math.inf)
    if result.status:
        raise SystemExit(result.last_line)
    return f"{result.seconds:.1f} s, {result.peak_bytes / 1e9:.1f} GB"


def train(folder: Path, preset: str) -> Figures:
    flags = "--preset", preset, "--out", "m.wec"
    yield "`wec train`", command(folder, "train", "rows.csv", *flags)
    size = sum(file.stat().st_size for file in (folder / ".wec").rglob("*") if file.is_file())
    yield (
        "its model, store",
        f"{(folder / 'm.wec').stat().st_size / 1e6:,.0f}, {size / 1e6:,.0f} MB",
    )


def commands(folder: Path, preset: str, text: str) -> Figures:
    for name, *arguments in [
        ("audit", "rows.csv", "--preset", preset, "-o", "audit.csv"),
        ("predict", "m.wec", "rows.csv", "-o", "out.csv"),
        ("evaluate", "m.wec", "rows.csv"),
        ("batch", "m.wec", "rows.csv", "-o", "out.csv"),
        ("explain", "m.wec", text[:100_000]),
        ("report", "m.wec", "-o", "report.html"),
    ]:
        yield f"`wec {name}`", command(folder, name, *arguments)
    shutil.rmtree(folder / ".wec")


def flows(folder: Path, preset: str) -> Figures:
    from flows.predict import predict
    from flows.train import train

    rows, store = str(folder / "rows.csv"), str(folder / "store")
    training = partial(train, rows, preset=preset, store=store)
    yield "flow `train`", f"{seconds(training):.1f} s"
    yield "the same, cached", f"{seconds(training):.1f} s"
    labelling = partial(predict, str(folder / "m.wec"), rows, str(folder / "out.csv"), store=store)
    yield "flow `predict`", f"{seconds(labelling):.1f} s"
    shutil.rmtree(store)


def estimator(folder: Path, preset: str, texts: list[str], labels: list[str]) -> Figures:
    model = WECClassifier(preset)
    yield "`fit`", f"{seconds(partial(model.fit, texts, labels)):.2f} s"
    yield "`predict`", f"{seconds(partial(model.predict, texts)):.2f} s"
    yield "`explain`", f"{1000 * seconds(partial(model.explain, texts[0]), 3):.0f} ms"
    saving = seconds(partial(model.save, folder / "own.wec"))
    yield "`save`, `load`", f"{saving:.2f}, {seconds(partial(load, folder / 'own.wec')):.2f} s"


def service(folder: Path, texts: list[str]) -> Figures:
    def post(route: str, body: dict) -> None:
        headers = {"Content-Type": "application/json"}
        connection.request("POST", route, json.dumps(body).encode(), headers)
        response = connection.getresponse()
        if response.status != 200 or not response.read():
            raise SystemExit(f"{route} answered {response.status}")

    arguments = [WEC, "serve", "m.wec", "--port", "0"]
    with subprocess.Popen(arguments, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.findall(r":(\d+)$", server.stderr.readline())[0])
            connection = http.client.HTTPConnection("127.0.0.1", port)
            times = [seconds(partial(post, "/predict", {"text": text})) for text in texts[:50]]
            yield "HTTP, one text", f"{1000 * statistics.median(times):.1f} ms"
            many = texts[: min(1000, _REQUEST_CHARACTERS // max(map(len, texts[:1000])))]
            rate = len(many) / seconds(partial(post, "/predict", {"texts": many}), 3)
            yield "HTTP, batches", f"{rate:,.0f} texts/s"
            taken = seconds(partial(post, "/explain", {"text": texts[0]}), 3)
            yield "HTTP, explain", f"{1000 * taken:.0f} ms"
        finally:
            server.terminate()


def measure(folder: Path, shape: str, preset: str, only: list[str]) -> Figures:
    texts, labels = generate(*SHAPES[shape])
    write(folder / "rows.csv", texts, labels)
    yield from train(folder, preset)
    if "commands" in only:
        yield from commands(folder, preset, texts[0])
    if "http" in only:
        yield from service(folder, texts)
    if "estimator" in only:
        yield from estimator(folder, preset, texts, labels)
    if "flows" in only:
        with prefect_api(folder / "prefect", local_workers=True):
            yield from flows(folder, preset)


def main() -> None:
    parts = ["train", "commands", "http", "estimator", "flows"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--preset", default="fast")
    parser.add_argument("--scratch", type=Path, help="folder for the corpora and the stores")
    given = parser.parse_args()
    logging.disable(logging.INFO)  # or the flows' logs would bury the figures
    WECClassifier().fit(*generate(100))  # compiles the kernels, if nothing has yet
    table: dict[str, list[str]] = {}
    for shape in given.shapes:
        with tempfile.TemporaryDirectory(dir=given.scratch) as folder:
            for name, figure in measure(Path(folder), shape, given.preset, given.only):
                print(f"{shape}: {name}: {figure}", flush=True)
                table.setdefault(name, []).append(figure)
    print(f"\n| | {' | '.join(given.shapes)} |\n{'|---' * (1 + len(given.shapes))}|")
    for name, figures in table.items():
        print(f"| {name} | {' | '.join(figures)} |")


if __name__ == "__main__":
    main()
