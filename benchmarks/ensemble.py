"""Does the ensemble beat the plain average and its best member, and is it calibrated?

python benchmarks/ensemble.py DATA
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.stats import binomtest
from sets import NAMES, Split, splits

from wec import WECClassifier
from wec.settings.presets import PRESETS


def outcomes(split: Split, seed: int) -> np.ndarray:
    """For each test row: whether the ensemble, the average and the best member are right, and
    the ensemble's confidence."""
    ensemble = WECClassifier(seed=seed).fit(split.texts, split.labels)
    # Each member alone, as the ensemble no longer holds those that it dropped.
    supports = {name: own_supports(name, split, seed) for name in PRESETS["fast"]["members"]}
    out_of_fold = ensemble.scores_["members"]
    best = max(out_of_fold, key=lambda name: out_of_fold[name]["accuracy"])
    probabilities = ensemble.predict_proba(split.test_texts)
    right = [
        ensemble.classes_[each.argmax(axis=1)] == np.array(split.test_labels, object)
        for each in (probabilities, sum(supports.values()), supports[best])
    ]
    return np.column_stack([*right, probabilities.max(axis=1)])


def own_supports(member: str, split: Split, seed: int) -> np.ndarray:
    model = WECClassifier(members=[member], seed=seed).fit(split.texts, split.labels).model_
    return model.map(lambda x: np.exp(model.combiner.log_supports(x))[:, 0].T, split.test_texts)


def calibration_error(right: np.ndarray, confidence: np.ndarray, bins: int = 15) -> float:
    gaps = np.bincount(np.minimum(confidence * bins, bins - 1).astype(int), right - confidence)
    return float(np.abs(gaps).sum() / len(right))


def p_worse(ours: np.ndarray, theirs: np.ndarray) -> float:
    """McNemar's exact test, one-sided: small if we are worse."""
    wins, losses = int((ours > theirs).sum()), int((ours < theirs).sum())
    return binomtest(wins, wins + losses, alternative="less").pvalue if wins + losses else 1.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    print("| Set | Ensemble | Average | Best member | p, average | p, member | Calibration error |")
    print("|---" * 7 + "|")
    rows = []
    for name in NAMES:
        parts = splits(arguments.data, name)
        runs = [np.vstack([outcomes(p, seed) for p in parts]).T for seed in range(arguments.seeds)]
        accuracies = 100 * np.mean(runs, axis=(0, 2))[:3]
        error = np.mean([calibration_error(run[0], run[3]) for run in runs])
        least_p = [min(p_worse(run[0], run[other]) for run in runs) for other in (1, 2)]
        rows.append([*accuracies, error])
        cells = " | ".join(f"{figure:.2f}" for figure in (*accuracies, *least_p))
        print(f"| `{name}` | {cells} | {error:.3f} |", flush=True)
    print("| mean | {:.2f} | {:.2f} | {:.2f} | | | {:.3f} |".format(*np.mean(rows, axis=0)))


if __name__ == "__main__":
    main()
