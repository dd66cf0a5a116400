"""wec against its peers, on the same cores in one run. Needs `pip install fasttext`.

python benchmarks/peers.py DATA
"""

import argparse
import resource
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from contenders import CONTENDERS
from sets import NAMES, splits

COLUMNS = ["Accuracy", "Macro F1", "Training, s", "Peak memory, MB", "Texts a second"]


def measure(contender: str, folder: Path, name: str, seeds: int) -> list[float]:
    """The mean over seeds and splits. Runs in a process of its own, for its peak memory."""
    from sklearn.metrics import accuracy_score, f1_score

    runs = []
    for split in splits(folder, name):
        for seed in range(seeds):
            predict, training = CONTENDERS[contender](split.texts, split.labels, seed)
            times: list[float] = []
            while len(times) < 5 and sum(times) < 5:
                began = time.perf_counter()
                predicted = list(predict(split.test_texts))
                times.append(time.perf_counter() - began)
            del predict
            accuracy = 100 * accuracy_score(split.test_labels, predicted)
            macro_f1 = 100 * f1_score(split.test_labels, predicted, average="macro")
            runs.append([accuracy, macro_f1, training, len(predicted) / statistics.median(times)])
    accuracy, macro_f1, training, rate = np.mean(runs, axis=0)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return [
        accuracy,
        macro_f1,
        training,
        peak / 2 ** (20 if sys.platform == "darwin" else 10),
        rate,
    ]


def show(name: str, contender: str, figures: list[float]) -> None:
    cells = "{:.2f} | {:.2f} | {:.2f} | {:,.0f} | {:,.0f}".format(*figures)
    print(f"| {name} | {contender} | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", default=NAMES)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument(
        "--contenders", nargs="+", choices=CONTENDERS, default=["wec", "fastText", "LinearSVC"]
    )
    arguments = parser.parse_args()
    print(f"| Set | Classifier | {' | '.join(COLUMNS)} |\n{'|---' * (2 + len(COLUMNS))}|")
    results: dict[str, list[list[float]]] = {contender: [] for contender in arguments.contenders}
    for name in arguments.sets:
        for contender, own in results.items():
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                job = process.submit(measure, contender, arguments.data, name, arguments.seeds)
                own.append(job.result())
            show(f"`{name}`", contender, own[-1])
    for contender, own in results.items():
        figures = np.array(own)
        geometric = np.exp(np.log(figures[:, 2:]).mean(axis=0))
        show("mean", contender, [*figures[:, :2].mean(axis=0), *geometric])
    print("\nMeans of time, memory and rate are geometric.")


if __name__ == "__main__":
    main()
