"""Test precision and coverage when the model may abstain.

python benchmarks/abstention.py DATA [SET...]
python benchmarks/abstention.py DATA banking77 reuters8 --each-class
"""

import argparse
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import binom
from sets import NAMES, splits

from wec import InputError, WECClassifier
from wec.prediction.abstention import Coverage

PRECISIONS = (0.95, 0.98)
CLASS_SHARES = (0.8, 0.9, 0.95)


def measure(folder: Path, name: str) -> list[str]:
    """A line for each precision. A set with several splits pools those that can reach it."""
    fitted = [(WECClassifier().fit(s.texts, s.labels), s) for s in splits(folder, name)]
    lines = []
    for precision in PRECISIONS:
        expected, right, rows = [], [], 0
        for model, split in fitted:
            try:
                expected.append(Coverage(model.scores_).require(precision).coverage)
            except InputError:
                continue
            predicted = model.label(split.test_texts, min_precision=precision)["prediction"]
            pairs = zip(predicted, split.test_labels, strict=True)
            right += [guess == label for guess, label in pairs if guess is not None]
            rows += len(predicted)
        if not expected:
            lines.append(f"| `{name}` | {precision} | cannot be reached | | | |")
            continue
        # The chance of so few right rows, were the true precision exactly the one asked for.
        chance = binom.cdf(sum(right), len(right), precision)
        verdict = "yes" if chance >= 0.025 else "NO"
        if len(expected) < len(fitted):
            verdict += f" ({len(expected)} of {len(fitted)} splits reach it)"
        lines.append(
            f"| `{name}` | {precision} | {np.mean(expected):.1%} | {len(right) / rows:.1%} "
            f"| {np.mean(right):.2%} | {verdict} |"
        )
    return lines


def measure_classes(folder: Path, name: str) -> list[str]:
    """A line for each promise. Precision is asked of all classes at once, and recall one by one."""
    split = splits(folder, name)[0]
    model = WECClassifier().fit(split.texts, split.labels)
    labels = np.array(split.test_labels)

    def given(**rule: Any) -> np.ndarray:
        return np.array(model.label(split.test_texts, **rule)["prediction"], object)

    def line(promise: str, share: float, right: list[int], rows: list[int], cost: str) -> str:
        # Chance alone puts up to 2.5% of the classes this far below a promise that is just met.
        short = np.sum(binom.cdf(right, rows, share) < 0.025)
        below = np.sum(np.divide(right, rows) < share)
        return (
            f"| `{name}` | {promise} {share} | {len(rows)} of {len(model.classes_)} "
            f"| {sum(right) / sum(rows):.1%} | {below} | {short} | {cost} |"
        )

    lines = []
    for share in CLASS_SHARES:
        for promise in ("min_precision", "min_class_precision"):
            predicted = given(**{promise: share})
            own = [labels[predicted == c] == c for c in model.classes_ if c in predicted]
            coverage = f"coverage {sum(map(len, own)) / len(labels):.1%}"
            lines.append(line(promise, share, list(map(sum, own)), list(map(len, own)), coverage))
        right, rows, labelled = [], [], 0
        for label in model.classes_:
            with suppress(InputError):
                found = given(min_recall={label: share}) == label
                right.append(np.sum(labels[found] == label))
                rows.append(np.sum(labels == label))
                labelled += found.sum()
        lines.append(
            line("min_recall", share, right, rows, f"precision {sum(right) / labelled:.1%}")
        )
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", default=NAMES)
    parser.add_argument("--each-class", action="store_true")
    arguments = parser.parse_args()
    header = "| Set | Asked | Expected coverage | Test coverage | Test precision | Holds |"
    if arguments.each_class:
        header = "| Set | Asked | Classes | Pooled | Below it | Beyond sampling error | Cost |"
    print(header, "|---" * (header.count("|") - 1) + "|", sep="\n")
    lines_of = measure_classes if arguments.each_class else measure
    for name in arguments.sets:
        print(*lines_of(arguments.data, name), sep="\n", flush=True)


if __name__ == "__main__":
    main()
