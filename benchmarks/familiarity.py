"""How well the familiarity finds texts of no class, and what it costs.

    python benchmarks/familiarity.py DATA [PART ...] [--preset NAME] [--sets NAME ...]

The parts are hold-out, no-class, ordinary and demo. Only hold-out reads no test file, so it is the
one to choose constants by.
"""

import argparse
import csv
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np
from sets import NAMES, splits
from sklearn.metrics import roc_auc_score

from wec import WECClassifier
from wec.model.familiarity import UNFAMILIAR_BELOW
from wec.prediction.labelling import Labeller

NO_CLASS_SETS = ["hint3_curekart", "hint3_sofmattress", "banking77_oos"]
EXAMPLES = Path(__file__).parent.parent / "examples"
OFF_TOPIC = [
    "What is the capital of France?",
    "The cat slept on the windowsill all afternoon.",
    "Photosynthesis turns sunlight into sugar.",
    "Who won the football match last night?",
    "I love hiking in the mountains in autumn.",
    "Add two eggs and stir until smooth.",
    "The senate passed the budget on Tuesday.",
    "Tell me a joke about penguins.",
    "Beethoven wrote nine symphonies.",
    "It will probably rain tomorrow.",
]
COMMON_WORDS = ["my", "the", "is", "and", "you", "it", "hello", "what", "not", "please"]


def familiarity(model: WECClassifier, texts: Sequence[str]) -> np.ndarray:
    return np.array(model.label(texts, scores=True)["familiarity"])


def hold_out(data: Path, preset: str, names: list[str]) -> None:
    """A quarter of a training file's classes stand in for texts of no class."""
    for name in names or NO_CLASS_SETS:
        (split,) = splits(data, name)
        random, found = np.random.default_rng(0), []
        texts, labels = np.array(split.texts, object), np.array(split.labels)
        for gone in np.array_split(random.permutation(np.unique(labels)), 4):
            has_class = ~np.isin(labels, gone)
            fit = has_class & (random.random(len(labels)) < 0.8)
            model = WECClassifier(preset).fit(texts[fit], labels[fit])
            found.append(roc_auc_score(has_class[~fit], familiarity(model, texts[~fit])))
        print(f"{name}: AUROC {100 * np.mean(found):.1f}")


def no_class(data: Path, preset: str, names: list[str]) -> None:
    for name in names or NO_CLASS_SETS:
        (split,) = splits(data, name)
        model = WECClassifier(preset).fit(split.texts, split.labels)
        scores, has_class = (
            familiarity(model, split.test_texts),
            np.array(split.test_labels) != "oos",
        )
        marked = scores < UNFAMILIAR_BELOW
        off_topic = f", {marked[-1000:].mean():.1%} off topic" if name == "banking77_oos" else ""
        print(
            f"{name}: AUROC {100 * roc_auc_score(has_class, scores):.1f}. Unfamiliar: "
            f"{marked[has_class].mean():.1%} with a class, {marked[~has_class].mean():.1%} "
            f"without{off_topic}."
        )


def ordinary(data: Path, preset: str, names: list[str]) -> None:
    """Each pair of figures is without the familiarity, and then with it."""
    for name in names or NAMES:
        split = splits(data, name)[0]
        estimator = WECClassifier(preset).fit(split.texts, split.labels)
        models = replace(estimator.model_, familiarity={}), estimator.model_
        texts, labels = split.test_texts, np.array(split.test_labels)
        marked = familiarity(estimator, texts) < UNFAMILIAR_BELOW
        runs = [
            [_seconds(partial(Labeller(m).label, texts, threads=1)) for m in models]
            for _ in range(9)
        ]
        before, after = np.min(runs, axis=0)
        same = np.array_equal(*(m.probabilities(texts).argmax(axis=1) for m in models))
        print(
            f"{name}: {marked.mean():.1%} unfamiliar, {after / before - 1:.0%} slower, "
            f"{'the same' if same else 'other'} labels. Accuracy and mean confidence:"
        )
        is_short = np.array([len(text) for text in texts]) <= np.median(list(map(len, texts)))
        groups = {
            f"first {n} words": ([" ".join(t.split()[:n]) for t in texts], labels)
            for n in (1, 2, 4)
        }
        for title, rows in ("shorter half", is_short), ("longer half", ~is_short):
            groups[title] = list(compress(texts, rows)), labels[rows]
        for title, (own, truth) in groups.items():
            old, new = (model.probabilities(own).max(axis=1).mean() for model in models)
            print(f"  {title:14} {estimator.score(own, truth):6.1%} {old:6.1%} -> {new:6.1%}")


def demo(data: Path, preset: str, names: list[str]) -> None:
    train, new = (_rows(EXAMPLES / name) for name in ("tickets.csv", "new_tickets.csv"))
    model = WECClassifier(preset).fit(*([row[key] for row in train] for key in ("text", "label")))
    kinds = {"off topic": OFF_TOPIC, "words": COMMON_WORDS, "demo": [row["text"] for row in new]}
    for kind, texts in kinds.items():
        table = model.label(texts, scores=True)
        print(f"{kind}: {sum(map(bool, table['prediction_note']))} of {len(texts)} marked")
        for row in zip(table["familiarity"], table["confidence"], texts, strict=True):
            print("  familiarity {:.2f}, confidence {:.4f}: {}".format(*row))


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


if __name__ == "__main__":
    parts = {"hold-out": hold_out, "no-class": no_class, "ordinary": ordinary, "demo": demo}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", choices=parts)
    parser.add_argument("--preset", default="fast")
    parser.add_argument("--sets", nargs="+", default=[])
    given = parser.parse_args()
    for part in given.parts or parts:
        parts[part](given.data, given.preset, given.sets)
