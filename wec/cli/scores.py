"""Scores as tables."""

from collections.abc import Collection, Mapping
from textwrap import fill
from typing import Any

from wec.cli.terminal import print_notes, print_table
lazy from wec.prediction.rule import DecisionRule


def print_leaderboard(by_split: Mapping[str, dict[str, Any]], kept: Collection[str]) -> None:
    """A row for each member, the plain average and the ensemble; two columns for each split."""
    splits = [
        {**scores["members"], "plain average": scores["average"], "ensemble": scores}
        for scores in by_split.values()
    ]
    members = next(iter(by_split.values()))["members"]
    header = [
        f"{fill(split, 8)}\n{name}" for split in by_split for name in ("accuracy", "macro F1")
    ]
    rows = [
        [
            f"{name} (dropped)" if name in members and name not in kept else name,
            *(split.get(name, {}).get(m, "") for split in splits for m in ("accuracy", "macro_f1")),
        ]
        for name in splits[0]
    ]
    print_table(["", *header], rows)


def print_rule(rule: DecisionRule, classes: list[str]) -> None:
    """What the rule did to the held-out rows, the least precise class first."""
    if cutoff := rule.cutoff:
        by_class = sorted(
            zip(classes, cutoff.labelled, cutoff.right, cutoff.sizes, strict=True),
            key=lambda own: own[2] / own[1] if own[1] else 2,
        )
        rows = [
            [name, count, right / count if count else "", right / size if size else ""]
            for name, count, right, size in by_class
        ]
        print_table(["class", "held-out rows labelled", "precision", "recall"], rows, stderr=True)
        print_notes(*rule.describe(classes))


def print_classes(scores: dict[str, Any]) -> None:
    figures = ("rows", "precision", "recall", "f1")
    rows = [[name, *(own[figure] for figure in figures)] for name, own in scores["classes"].items()]
    print_table(["class", "rows", "precision", "recall", "F1"], rows)
