"""How long a user waits: one text, whole commands, and the flow against the estimator.

python benchmarks/latency.py DATA [--paper SET...]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from sets import splits

from flows.runtime.api import prefect_api
from wec import WECClassifier, load

WEC = Path(sys.executable).with_name("wec")


def seconds(action: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        action()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def wec(*arguments: object, api: dict[str, str] | None = None) -> None:
    """Run the command with an empty store, so that nothing is cached."""
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"WEC_STORE": f"{folder}/store"} | (api or {})
        subprocess.run(
            [WEC, *map(str, arguments)], env=environment, check=True, capture_output=True
        )


def default_preset(data: Path, scratch: Path) -> None:
    from prefect.settings import get_current_settings

    train, model, ten = data / "reuters8" / "train.csv.gz", scratch / "m.wec", scratch / "ten.csv"
    texts = splits(data, "reuters8")[0].test_texts
    ten.write_text("text\n" + "".join(f"{text}\n" for text in texts[:10]))
    wec("train", train, "--out", model)  # compiles the kernels, if nothing has yet
    print(f"wec train, stopped state: {seconds(partial(wec, 'train', train), 3):.1f} s")
    with prefect_api(scratch / "prefect", local_workers=False):
        settings = get_current_settings().api
        api = {"PREFECT_API_URL": str(settings.url)}
        if settings.auth_string:
            api["PREFECT_API_AUTH_STRING"] = settings.auth_string.get_secret_value()
        running = seconds(partial(wec, "train", train, api=api), 3)
        print(f"wec train, server running: {running:.1f} s")
    print(f"wec predict, ten rows: {seconds(partial(wec, 'predict', model, ten), 5):.2f} s")
    loaded = load(model)
    times = [seconds(partial(loaded.predict, [text])) for text in texts]
    median, *_, slow = statistics.quantiles(times, n=20)[9:]
    print(f"one text: {1000 * median:.2f} ms at the median, {1000 * slow:.2f} ms at 95%")


def paper_preset(data: Path, name: str) -> None:
    split = splits(data, name)[0]
    estimator = seconds(lambda: WECClassifier("paper").fit(split.texts, split.labels))
    flow = seconds(partial(wec, "train", data / name / "train.csv.gz", "--preset", "paper"))
    print(f"paper on {name}: estimator {estimator:.1f} s, wec train {flow:.1f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--paper", nargs="*", default=["reuters8", "newsgroups4"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        default_preset(arguments.data, Path(scratch))
    for name in arguments.paper:
        paper_preset(arguments.data, name)


if __name__ == "__main__":
    main()
