"""What to try next, and what is amiss in the data."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from wec.data.values import counted
from wec.evaluation.notes import HARDLY
from wec.report.facts import Facts, interval

_FEW_ROWS = 20
_MOST_ADVICE = 5


class Advice(NamedTuple):
    text: str
    command: str = ""


def advice(facts: Facts) -> list[Advice]:
    return list(islice(_advice(facts), _MOST_ADVICE))


def _advice(facts: Facts) -> Iterator[Advice]:
    """The most pressing first."""
    scores, settings, test = facts.scores, facts.settings, facts.test
    accuracy = scores["accuracy"]
    low, high = interval(accuracy, scores["rows"])
    if low <= facts.baseline:
        yield Advice(
            "The model is not clearly better than always giving the largest class. "
            "Check the text and label columns.",
            "wec train DATA --text COL --label COL",
        )
    if test and interval(test["accuracy"], test["rows"])[1] < low:
        yield Advice(
            f"The test rows score {100 * (accuracy - test['accuracy']):.1f} points below the "
            "training rows. If rows share a source or drift over time, name that column.",
            "wec train DATA --group COL   (or --time COL)",
        )
    if high - low > 0.05:
        yield Advice(
            f"Label more rows. With {scores['rows']:,}, the score is known only to within "
            f"{50 * (high - low):.0f} points."
        )
    if settings["metric"] == "accuracy" and scores["macro_f1"] < accuracy - 0.04:
        yield Advice(
            f"Small classes lag: macro F1 is {scores['macro_f1']:.1%}. If they matter as much as "
            "the large ones, tune for them.",
            "wec train DATA --metric macro_f1",
        )
    yield from _on_errors(facts)
    for precision, cutoff in sorted(facts.cutoffs.items()):
        if cutoff and precision >= accuracy + 0.015:
            yield Advice(
                f"Leave the unsure rows to a person: about {cutoff.coverage:.0%} of rows can be "
                f"labelled at a precision of {100 * precision:g}%.",
                f"wec predict MODEL DATA --min-precision {precision}",
            )
            break
    if settings["preset"] == "paper":
        yield Advice("Compare with the default preset.", "wec train DATA --preset fast")
    if settings["preset"] == "fast" and facts.baseline < low < 0.95:
        yield Advice(
            "Add pretrained encoders, which help most on short texts. They need the extra “deep”.",
            "wec train DATA --preset balanced",
        )
    if not test:
        yield Advice("Confirm the score on rows collected later.", "wec evaluate MODEL DATA")
    elif not facts.errors:
        yield Advice("No error at all is rare. Check that the texts do not give the label away.")


def _on_errors(facts: Facts) -> Iterator[Advice]:
    if len(facts.names) > 2 and (found := facts.confusions):
        top = found[0]
        size = sum(facts.scores["classes"][name]["rows"] for name in (top.label, top.predicted))
        if (rows := top.rows + top.reverse) >= max(5, 0.1 * min(facts.errors, size)):
            yield Advice(
                f"“{top.label}” and “{top.predicted}” are confused most, in {rows:,} of the "
                f"{facts.errors:,} errors. Sharpen the line between them, or merge them.",
                "wec train DATA --label-map FILE",
            )
    if facts.errors:
        yield Advice(
            f"The model disagrees with {counted(facts.errors, 'label')}. Check the surest of "
            "these: the label may be what is wrong.",
            "wec audit DATA -o audit.csv",
        )


def warnings(facts: Facts) -> list[str]:
    sizes, found = facts.sizes, []
    if len(rare := np.flatnonzero(sizes < _FEW_ROWS)):
        found.append(
            f"Fewer than {_FEW_ROWS} scored rows, so their figures are rough: "
            f"{_names(facts, rare)}."
        )
    if len(missed := np.flatnonzero(facts.right < HARDLY * sizes)):
        found.append(f"Hardly ever found (recall under {HARDLY:.0%}): {_names(facts, missed)}.")
    if sizes.max() >= 10 * sizes.min() > 0:
        largest, smallest = (_names(facts, np.array([c])) for c in (sizes.argmax(), sizes.argmin()))
        found.append(
            f"The classes are uneven: {largest} has {counted(sizes.max(), 'row')}, and {smallest} "
            f"has {sizes.min():,}. Accuracy mostly reflects the large ones."
        )
    if unseen := facts.all_test and len(facts.all_test["classes"]) - len(sizes):
        found.append(f"The test rows have {counted(unseen, 'label')} that training lacked.")
    return found


def _names(facts: Facts, classes: np.ndarray) -> str:
    more = f" and {len(classes) - 8:,} more" if len(classes) > 8 else ""
    return ", ".join(f"“{facts.names[number]}”" for number in classes[:8]) + more
