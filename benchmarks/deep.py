"""A deep preset through the real command: its accuracy, its time and each member's score.

python benchmarks/deep.py DATA --sets trec6 mr -- --preset balanced
python benchmarks/deep.py DATA --sets trec6 -- --preset best --time-limit 5m

What follows `--` goes to `wec train`. Each run starts from an empty store.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def train(folder: Path, flags: list[str]) -> tuple[dict, float]:
    files = [folder / "train.csv.gz", "--test", folder / "test.csv.gz"]
    with tempfile.TemporaryDirectory() as store:
        command = [Path(sys.executable).with_name("wec"), "train", *files, "--store", store]
        began = time.perf_counter()
        done = subprocess.run([*command, "--json", *flags], stdout=subprocess.PIPE, check=True)
        return json.loads(done.stdout), time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--sets", nargs="+", default=["trec6", "mr", "banking77", "reuters8", "thucnews"]
    )
    cut = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    arguments = parser.parse_args(sys.argv[1:cut])
    for name in arguments.sets:
        result, seconds = train(arguments.data / name, sys.argv[cut + 1 :])
        folds, test, accuracy = result["validation"], result["test"], result["accuracy"]
        error = (accuracy * (1 - accuracy) / test["rows"]) ** 0.5
        print(
            f"{name}: {100 * accuracy:.2f} ± {100 * error:.2f} on the test set, "
            f"{100 * folds['accuracy']:.2f} out of fold, in {seconds:.0f} s"
        )
        for member, scores in folds["members"].items():
            tested = test["members"].get(member)
            on_test = f"{100 * tested['accuracy']:.2f} on the test set" if tested else "dropped"
            print(f"  {member}: {100 * scores['accuracy']:.2f} out of fold, {on_test}", flush=True)


if __name__ == "__main__":
    main()
