"""Test precision and coverage when the model may abstain.

python benchmarks/abstention.py DATA [SET...]
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.stats import binom
from sets import NAMES, splits

from wec import InputError, WECClassifier
from wec.prediction.abstention import Coverage

PRECISIONS = (0.95, 0.98)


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", default=NAMES)
    arguments = parser.parse_args()
    print("| Set | Asked | Expected coverage | Test coverage | Test precision | Holds |")
    print("|---|---|---|---|---|---|")
    for name in arguments.sets:
        print(*measure(arguments.data, name), sep="\n", flush=True)


if __name__ == "__main__":
    main()
