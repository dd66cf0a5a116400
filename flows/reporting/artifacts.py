"""What a run shows in the Prefect UI. Users' text stays text in this Markdown."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from prefect.artifacts import create_markdown_artifact

from tasks.wording import for_reader
from wec.evaluation.scores import shown_splits
from wec.model.model import Model
from wec.report import markdown

_WIDEST = 20  # classes; a larger confusion matrix becomes a list
_LONGEST = 100  # lines of that list


def show_text(key: str, title: str, lines: Iterable[str]) -> None:
    body = "\n".join(f"- {markdown.plain(for_reader(line))}" for line in lines)
    create_markdown_artifact(f"### {markdown.plain(title)}\n\n{body}", key, markdown.plain(title))


def show_table(key: str, title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Floats are shares, and show as percentages."""
    create_markdown_artifact(markdown.table(header, rows), key, markdown.plain(title))


def show_leaderboard(result: dict[str, Any], metric: str) -> None:
    shown = {"out-of-fold": result["validation"], **shown_splits(result.get("test"))}
    splits = {
        split: {"ensemble": scores, "plain average": scores["average"], **scores["members"]}
        for split, scores in shown.items()
    }
    metrics = dict.fromkeys([metric, "accuracy", "macro_f1"])
    columns = [(split, own) for split in splits for own in metrics]
    held_out = splits["out-of-fold"]
    dropped = result["validation"]["members"].keys() - result["members"]
    show_table(
        "leaderboard",
        f"Each member, the plain average and the ensemble, ranked by the run's metric, {metric}",
        ["member", *(f"{split} {own}" for split, own in columns)],
        (
            [
                f"{name} (dropped)" if name in dropped else name,
                *(splits[split].get(name, {}).get(own, "") for split, own in columns),
            ]
            for name in sorted(held_out, key=lambda name: -held_out[name][metric])
        ),
    )


def show_weights(model: Model) -> None:
    by_class = zip(model.class_names, model.combiner.weights.T, strict=True)
    rows = ([name, *(f"{weight:.3f}" for weight in weights)] for name, weights in by_class)
    show_table("weights", "Each member's weight for each class", ["class", *model.members], rows)


def show_confusion(classes: Sequence[str], labels: np.ndarray, predicted: np.ndarray) -> None:
    counts = np.zeros((len(classes), len(classes)), int)
    np.add.at(counts, (labels, predicted), 1)
    if len(classes) <= _WIDEST:
        title, header = "Out of fold: labels down, predictions across", ["label", *classes]
        rows = [[name, *row] for name, row in zip(classes, counts.tolist(), strict=True)]
    else:
        title, header = "Out of fold: the most frequent confusions", ["label", "predicted", "rows"]
        np.fill_diagonal(counts, 0)
        cells = sorted(np.argwhere(counts).tolist(), key=lambda at: -counts[at[0], at[1]])
        rows = [[classes[a], classes[b], int(counts[a, b])] for a, b in cells[:_LONGEST]]
    show_table("confusion-matrix", title, header, rows)
