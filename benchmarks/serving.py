"""The latency of `wec serve`, and its failures under load while a new version is promoted.

python benchmarks/serving.py DATA [--set reuters8] [--seconds 60] [--clients 32]
"""

import argparse
import http.client
import json
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from sets import splits

WEC = [sys.executable, "-m", "wec"]
FAILED = "failed"


def connect(port: int) -> http.client.HTTPConnection:
    return http.client.HTTPConnection("127.0.0.1", port, timeout=30)


def ask(connection: http.client.HTTPConnection, text: str) -> tuple[str, float]:
    """The model that answered, or FAILED, and the milliseconds that it took. Never retries."""
    began = time.perf_counter()
    try:
        body = json.dumps({"text": text}).encode()
        connection.request("POST", "/predict", body, {"Content-Type": "application/json"})
        response = connection.getresponse()
        answer = json.loads(response.read())
        model = answer["model"] if response.status == 200 and answer["prediction"] else FAILED
    except OSError, ValueError, http.client.HTTPException:
        connection.close()
        model = FAILED
    return model, 1000 * (time.perf_counter() - began)


def client(port: int, texts: list[str], until: float) -> list[tuple[str, float]]:
    connection, answers, endless = connect(port), [], cycle(texts)
    while time.monotonic() < until:
        answers.append(ask(connection, next(endless)))
    return answers


def summary(answers: list[tuple[str, float]]) -> str:
    models = Counter(model for model, _ in answers)
    median, tail = np.percentile([taken for _, taken in answers], [50, 99])
    return (
        f"{len(answers):,} requests, {models.pop(FAILED, 0)} failed, median {median:.2f} ms, "
        f"99th percentile {tail:.1f} ms, by model {dict(models)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", default="reuters8")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--clients", type=int, default=32)
    arguments = parser.parse_args()
    texts = splits(arguments.data, arguments.set)[0].test_texts
    data = str((arguments.data / arguments.set / "train.csv.gz").resolve())
    with tempfile.TemporaryDirectory() as folder:

        def wec(*command: str) -> None:
            subprocess.run([*WEC, *command], cwd=folder, check=True, capture_output=True)

        for seed in "01":
            wec("train", data, "--name", "served", "--seed", seed, "--no-promote")
        wec("models", "promote", "served@1")
        command = [*WEC, "serve", "served", "--port", "0"]
        with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
            try:
                port = int(re.findall(r":(\d+)$", server.stderr.readline())[0])
                connection = connect(port)
                alone = [ask(connection, text) for text in islice(cycle(texts), 2000)]
                print("One client:", summary(alone), flush=True)
                count, until = arguments.clients, time.monotonic() + arguments.seconds
                with ThreadPoolExecutor(count) as pool:
                    runs = [pool.submit(client, port, texts[n::count], until) for n in range(count)]
                    time.sleep(arguments.seconds / 2)
                    wec("models", "promote", "served@2")
                print(f"{count} clients:", summary([a for run in runs for a in run.result()]))
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
