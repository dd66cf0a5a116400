"""The figures of a report, worked out from what the model file holds."""

import math
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from wec.errors import InputError
from wec.evaluation.scores import shown_splits
from wec.model.model import Model
from wec.prediction.abstention import Coverage, Cutoff
from wec.prediction.promises import find_rule, saved_options, unmet_promise
from wec.settings.by_class import OTHERS
from wec.settings.rule import RuleOptions

PRECISIONS = (0.7, 0.8, 0.9, 0.95, 0.98, 0.99)
MAX_DRAWN_CLASSES = 100


def interval(accuracy: float, rows: int) -> tuple[float, float]:
    """Wilson's 95% interval."""
    added = 1.959964**2
    centre = (accuracy * rows + added / 2) / (rows + added)
    reach = math.sqrt(added * (rows * accuracy * (1 - accuracy) + added / 4)) / (rows + added)
    return max(centre - reach, 0.0), min(centre + reach, 1.0)


class Contender(NamedTuple):
    name: str
    kind: str  # ensemble, average, member or dropped
    held_out: dict[str, Any]
    test: dict[str, Any] | None


class Confusion(NamedTuple):
    label: str
    predicted: str
    rows: int
    share: float  # of the label's rows
    reverse: int  # the rows that are confused the other way round


class Facts:
    def __init__(self, model: Model, test: dict[str, Any] | None) -> None:
        self.model, self.all_test = model, test
        splits = shown_splits(test)
        self.test_title = next(iter(splits), "")
        # A score on copies alone does not lead, and is no ground for advice.
        self.test = None if self.test_title == "copied test" else splits.get(self.test_title)
        self.scores = scores = model.training["scores"]
        self.settings = model.training["settings"]
        self.held_out = "newest" if scores["by_time"] else "held-out"
        self.names = model.class_names
        self.sizes = np.array([scores["classes"][name]["rows"] for name in self.names])
        self.coverage = Coverage(scores)
        self.right = np.array(scores["coverage"]["right"][-1])
        self.errors = int(self.sizes.sum() - self.right.sum())
        self.baseline = float(self.sizes.max() / self.sizes.sum())
        self.best_precision = best = self.coverage.best_precision()
        # A precision that every row has by a wide margin tells the reader nothing.
        asked = [own for own in PRECISIONS if scores["accuracy"] - 0.05 < own < best]
        self.cutoffs = {own: self.coverage.cutoff(own) for own in [*asked, best] if own}
        # With too many classes to draw, those with the most errors, in their usual order.
        worst = np.argsort(self.right - self.sizes, kind="stable")
        self.drawn = sorted(worst[:MAX_DRAWN_CLASSES].tolist())

    def for_each_class(self, precision: float) -> Cutoff | None:
        try:
            return find_rule(self.model, RuleOptions.of({"min_class_precision": precision})).cutoff
        except InputError:
            return None

    @property
    def saved_rule(self) -> tuple[list[str], list[str]]:
        """Its flags, and what to expect of it."""
        options = saved_options(self.model)
        flags = [
            f"--{option.replace('_', '-')} {'' if name == OTHERS else f'{name}='}{share:g}"
            for option, value in options.rule_options.items()
            for name, share in (value if isinstance(value, dict) else {OTHERS: value}).items()
        ]
        if unmet := unmet_promise(self.model):
            return flags, [unmet]
        return flags, find_rule(self.model, options).describe(self.names)

    @property
    def confusions(self) -> list[Confusion]:
        """The commonest first. Each pair of classes comes once, in its commoner direction."""
        cells = Counter({(label, given): rows for label, given, rows in self.scores["confusion"]})
        pairs: dict[frozenset[int], Confusion] = {}
        for (label, given), rows in cells.most_common():
            names, share = (self.names[label], self.names[given]), rows / self.sizes[label]
            found = Confusion(*names, rows, share, cells[given, label])
            pairs.setdefault(frozenset((label, given)), found)
        return sorted(pairs.values(), key=lambda own: -own.rows - own.reverse)

    @property
    def calibration_error(self) -> float:
        bins = self.scores["reliability"]
        gaps = np.abs(np.subtract(bins["accuracy"], bins["confidence"]))
        return float(np.average(gaps, weights=bins["rows"]))

    @property
    def contenders(self) -> list[Contender]:
        scores, test = self.scores, self.test
        members = sorted(scores["members"].items(), key=lambda pair: -pair[1]["accuracy"])
        return [
            Contender("ensemble", "ensemble", scores, test),
            Contender("plain average", "average", scores["average"], test and test["average"]),
            *(
                Contender(
                    name,
                    "member" if name in self.model.members else "dropped",
                    own,
                    test and test["members"].get(name),
                )
                for name, own in members
            ),
        ]

    @property
    def classes(self) -> list[tuple[str, dict[str, Any]]]:
        """The weakest first."""
        return sorted(self.scores["classes"].items(), key=lambda pair: pair[1]["f1"])

    @property
    def weights(self) -> list[tuple[str, list[float]]]:
        return [(self.names[c], self.model.combiner.weights[:, c].tolist()) for c in self.drawn]
