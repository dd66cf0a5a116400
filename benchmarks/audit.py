"""How well `wec audit` and cleanlab rank labels that were flipped at random.

pip install cleanlab
python benchmarks/audit.py DATA [SET...]
"""

import argparse
import csv
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from cleanlab.rank import get_label_quality_scores
from sets import splits
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

FLIPPED = 0.1
RANKINGS = ("self_confidence", "normalized_margin", "confidence_weighted_entropy")


def flip(names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The labels as numbers, a tenth of them moved to another class, and which those are."""
    random = np.random.default_rng(0)
    classes, labels = np.unique(names, return_inverse=True)
    flipped = random.permutation(len(labels)) < FLIPPED * len(labels)
    shifts = random.integers(1, len(classes), len(labels))
    return (labels + flipped * shifts) % len(classes), flipped


def wec_doubt(texts: list[str], labels: np.ndarray) -> np.ndarray:
    """From the order of the command's output."""
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "rows.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *zip(texts, labels, strict=True)])
        command = [sys.executable, "-m", "wec", "audit", "rows.csv", "-o", "audit.csv", "--all"]
        subprocess.run(command, cwd=folder, check=True, stderr=subprocess.DEVNULL)
        with Path(folder, "audit.csv").open(encoding="utf-8", newline="") as file:
            ranked = [int(row["row"]) - 2 for row in csv.DictReader(file)]
    doubt = np.zeros(len(texts))
    doubt[ranked] = np.arange(len(ranked), 0, -1)
    return doubt


def cleanlab_doubts(texts: list[str], labels: np.ndarray, c: float) -> list[np.ndarray]:
    matrix = TfidfVectorizer(sublinear_tf=True).fit_transform(texts)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    learner = LogisticRegression(alpha=1 / c, max_iter=300)
    held_out = cross_val_predict(learner, matrix, labels, cv=folds, method="predict_proba")
    return [-get_label_quality_scores(labels, held_out, method=method) for method in RANKINGS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", default=["reuters8", "agnews", "banking77"])
    arguments = parser.parse_args()
    print("| Set | `wec audit` | cleanlab, defaults | cleanlab, best of six |")
    print("|---|---|---|---|")
    for name in arguments.sets:
        split = splits(arguments.data, name)[0]
        labels, flipped = flip(split.labels)
        doubts = [wec_doubt(split.texts, labels)]
        doubts += [doubt for c in (1, 10) for doubt in cleanlab_doubts(split.texts, labels, c)]
        ours, *theirs = (average_precision_score(flipped, doubt) for doubt in doubts)
        print(f"| `{name}` | {ours:.4f} | {theirs[0]:.4f} | {max(theirs):.4f} |", flush=True)


if __name__ == "__main__":
    main()
