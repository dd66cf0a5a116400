"""How long `wec train` takes on 100 rows, beside another checkout and Prefect's own import.

    python benchmarks/startup.py OTHER_CHECKOUT [--repeats N]

Both checkouts run in this environment, in turn. A first round that is not counted fills the caches
of Python, Numba and the empty database.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[1]
IMPORT = "import prefect.server.api.server"


def seconds(arguments: list[str], folder: str, checkout: Path) -> float:
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("PREFECT_", "WEC_"))}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    environment |= {"PYTHONPATH": str(checkout.resolve()), "DO_NOT_TRACK": "1"}
    began = time.perf_counter()
    command = [sys.executable, *arguments]
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return time.perf_counter() - began


def one_round(other: Path) -> dict[str, float]:
    rows = (ROOT / "examples" / "tickets.csv").read_bytes().splitlines(keepends=True)[:101]
    taken = {}
    for name, checkout in {"other": other, "this": ROOT}.items():
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "rows.csv").write_bytes(b"".join(rows))
            for store in ("new store", "all cached"):
                train = ["-m", "wec", "train", "rows.csv"]
                taken[f"{name}, {store}"] = seconds(train, folder, checkout)
    return taken | {IMPORT: seconds(["-c", IMPORT], str(ROOT), ROOT)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()

    one_round(options.other)
    times = defaultdict(list)
    for _ in range(options.repeats):
        for name, taken in one_round(options.other).items():
            times[name].append(taken)
    median = {name: statistics.median(taken) for name, taken in times.items()}
    for name, taken in times.items():
        print(f"{name:35}{median[name]:6.2f} s  ({min(taken):.2f} to {max(taken):.2f})")
    for store in ("new store", "all cached"):
        this, other = median[f"this, {store}"], median[f"other, {store}"]
        print(f"{store}: {this / other:.2f} of the other, {this / median[IMPORT]:.2f} imports")


if __name__ == "__main__":
    main()
