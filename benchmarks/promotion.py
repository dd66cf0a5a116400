"""How often the promotion rule lets a bad retrain through, and how often an honest one.

python benchmarks/promotion.py DATA

200 seeded retrains with real models. Rows that no run sees tell how good each model really is.
Every retrain is judged twice: without a test file, and with one.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sets import splits
from threadpoolctl import threadpool_limits

from wec.data.corpus import Corpus
from wec.evaluation.validation import Validation
from wec.model.model import Model
from wec.settings.run import Run
from wec.target.target import Target
from wec.training.pipeline import pipeline
from wec.training.runner import Given
from wec.training.threads import ThreadRunner
from wec.versions.evidence import gather
from wec.versions.history import Version
from wec.versions.promotion import Decision, judge
from wec.versions.seen import Seen

SETS, SIZES = ("mr", "agnews", "trec6", "dbpedia", "thucnews"), (600, 1500)
TEST_ROWS, TRUTH_ROWS, BAD = 300, 2000, 0.03
RUN = Run.of({"data": "unused", "members": ["svm:words", "nbsvm:bigrams"]})

type Rows = list[tuple[str, str]]


def corpus_of(rows: Rows) -> Corpus:
    return Corpus([text for text, _ in rows], Target.of([label for _, label in rows]))


@dataclass
class Trained:
    corpus: Corpus
    model: Model
    validation: Validation
    version: Version
    accuracy: float

    @classmethod
    def on(cls, rows: Rows, truth: Corpus) -> Trained:
        corpus, runner = corpus_of(rows).in_fixed_order(), ThreadRunner(1)
        training = pipeline(runner, Given(corpus), RUN)
        runner.run(training.model, training.validation)
        model, validation = runner.result(training.model), runner.result(training.validation)
        version = Version("", "", len(rows), model.class_names, RUN.method, {}, {}, None, 1)
        predicted = np.array(model.class_names)[model.probabilities(truth.texts).argmax(axis=1)]
        return cls(corpus, model, validation, version, float(np.mean(predicted == truth.labels)))

    def against(self, current: Trained, test: Corpus | None) -> Decision:
        seen = Seen.of(current.corpus, current.validation)
        given = self.model, self.corpus, self.validation, current.model, seen, test, RUN.metric
        return judge(RUN, self.version, current.version, gather(*given))


def retrains(old: Rows, more: Rows, random: np.random.Generator) -> Iterator[tuple[str, Rows]]:
    """Ten honest retrains and ten faulty ones. Most faults come with a few new rows."""
    size, classes = len(old), sorted({label for _, label in old})

    def fresh(share: float) -> Rows:
        return [more[row] for row in random.permutation(len(more))[: round(share * size)]]

    def wrong(rows: Rows, share: float) -> Rows:
        after = dict(zip(classes, classes[1:] + classes[:1], strict=True))
        return [(text, after[label] if random.random() < share else label) for text, label in rows]

    for share in (0.005, 0.01, 0.02, 0.03, 0.05, 0.08, 0.12, 0.2, 0.3, 0.6):
        yield "honest", old + fresh(share)
    commonest = max(classes, key=[label for _, label in old].count)
    yield "cut short", old[: size // 2] + fresh(0.02)
    yield "cut short", old[: size * 3 // 4] + fresh(0.02)
    yield "one class cut", [r for r in old if r[1] != commonest or random.random() < 0.3]
    for share in (0.08, 0.15, 0.25):
        yield "old labels spoilt", wrong(old, share) + fresh(0.02)
    for share in (0.1, 0.25):
        yield "new labels wrong", old + wrong(fresh(share), 1)
    yield "texts cut", [(text[: len(text) // 2], label) for text, label in old] + fresh(0.02)
    marks = ("", "Re: ", "> ")
    yield "near-copies", [(mark + text, label) for text, label in fresh(1 / 3) for mark in marks]


def shuffled(folder: Path, name: str, random: np.random.Generator) -> Rows:
    (split,) = splits(folder, name)
    rows = list(zip(split.texts, split.labels, strict=True))
    return [rows[row] for row in random.permutation(len(rows))]


def simulate(folder: Path) -> None:
    random, promoted = np.random.default_rng(0), defaultdict(list)
    for name in SETS:
        rows = shuffled(folder, name, random)
        truth, test = corpus_of(rows[:TRUTH_ROWS]), corpus_of(rows[-TEST_ROWS:])
        for size in SIZES:
            pool = rows[TRUTH_ROWS:-TEST_ROWS]
            current = Trained.on(pool[:size], truth)
            for kind, changed in retrains(pool[:size], pool[size:], random):
                new = Trained.on(changed, truth)
                passed = [new.against(current, each).is_current for each in (None, test)]
                loss = current.accuracy - new.accuracy
                if kind == "honest":
                    promoted["honest"].append(passed)
                if loss >= BAD:
                    promoted["3 or more points worse"].append(passed)
                    promoted[f"3 or more points worse: {kind}"].append(passed)
                elif kind != "honest":
                    promoted["faulty, but under 3 points worse"].append(passed)
    print("| Retrains | Number | Promoted without a test file | With one |\n|---|---|---|---|")
    for kind, passed in sorted(promoted.items()):
        without, with_one = np.mean(passed, axis=0)
        print(f"| {kind} | {len(passed)} | {without:.1%} | {with_one:.1%} |")


def nights(folder: Path) -> None:
    """3,000 rows of mr, and then 60 new rows each night: alone, or added to the earlier ones."""
    rows = shuffled(folder, "mr", np.random.default_rng(0))
    truth = corpus_of(rows[-TRUTH_ROWS:])
    first = Trained.on(rows[:3000], truth)
    print(f"\nmr, 3,000 rows: {first.accuracy:.1%}")
    for title, is_added in (("alone", False), ("added", True)):
        current = first
        for end in range(3060, 3301, 60):
            new = Trained.on(rows[0 if is_added else end - 60 : end], truth)
            decision = new.against(current, None)
            current = new if decision.is_current else current
            print(f"60 rows {title}: {new.accuracy:.1%}, {decision.outcome}. {decision.reasons[0]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    with threadpool_limits(1):
        simulate(data)
        nights(data)
