"""Tables 1 and 2 and Figure 2 of the Bagging-RS SVM paper, and a test of its main claim."""

from collections.abc import Sequence

import numpy as np

from wec.benchmark import figures, published
from wec.benchmark.document import Cell, Document, Picture, ResultTable
from wec.benchmark.results import SetResults, Setting, all_scores
from wec.benchmark.significance import corrected_t_test

_METRICS = {"accuracy": "micro F1", "macro_f1": "macro F1"}
_NOT_IN_FIGURE = ("tree:words", "nb:words", "knn:words")

BySetting = dict[Setting, np.ndarray]


def document(results: Sequence[SetResults], notes: list[str], folds: int) -> Document:
    parts: list[ResultTable | Picture] = []
    curves, marks = {}, {}
    for number, (metric, title) in enumerate(_METRICS.items(), 1):
        theirs = published.TABLES_1_AND_2[metric]
        ours = {own.name: own.by_setting(metric) for own in results}
        cells = [
            Cell(method, name, float(scores.mean()), theirs.get(name, {}).get(method))
            for name, own in ours.items()
            for method, scores in _best(own).items()
        ]
        remark = (
            "Each method at its best feature size and subspace rate, judged on the test folds as "
            "in the paper. WEC has one fixed configuration. Published values are in brackets."
        )
        axes = ("method", "set")
        parts.append(
            ResultTable(f"table-{number}", f"Table {number}: {title}", remark, axes, cells)
        )
        curves[title] = {name: _curves(own) for name, own in ours.items()}
        marks[title] = {name: own[published.METHODS[0]] for name, own in theirs.items()}
    parts += _tests(results, folds)
    picture = figures.by_size(curves, marks)
    parts.append(Picture("figure-2", "Figure 2: scores by the number of features", picture))
    return Document("Bagging-RS SVM", notes, parts, all_scores(results))


def _best(scores: BySetting) -> dict[str, np.ndarray]:
    methods = dict.fromkeys(setting.method for setting in scores)
    return {m: max((v for s, v in scores.items() if s.method == m), key=np.mean) for m in methods}


def _at_one_rate(scores: BySetting) -> BySetting:
    """The grid at the rate of the paper's figure, or the nearest."""
    rates = sorted({setting.rate for setting in scores if setting.rate})
    rate = min(rates, key=lambda rate: abs(rate - published.FIGURE_RATE), default=None)
    return {s: own for s, own in scores.items() if s.size and s.rate in (None, rate)}


def _curves(scores: BySetting) -> figures.Curves:
    curves: dict[str, dict[int, float]] = {}
    for setting, own in _at_one_rate(scores).items():
        if setting.method not in _NOT_IN_FIGURE or not curves:
            label = setting.method + (f", k = {setting.rate:g}" if setting.rate else "")
            curves.setdefault(label, {})[setting.size or 0] = float(own.mean())
    return {label: dict(sorted(points.items())) for label, points in curves.items()}


def _tests(results: Sequence[SetResults], folds: int) -> list[ResultTable]:
    """The first method against the second, which in the paper are Bagging-RS and SVM."""
    methods = [*dict.fromkeys(s.method for s in results[0].by_setting("accuracy") if s.size)]
    if len(methods) < 2:
        return []
    cells = []
    for metric, title in _METRICS.items():
        for own in results:
            best = _best(own.by_setting(metric))
            differences = best[methods[0]] - best[methods[1]]
            t, p = corrected_t_test(differences, folds)
            theirs = published.TABLES_1_AND_2[metric].get(own.name, {})
            is_published = theirs.keys() >= set(methods[:2])
            gain = round(theirs[methods[0]] - theirs[methods[1]], 2) if is_published else None
            cells += [
                Cell(f"{title}, gain", own.name, float(differences.mean()), gain),
                Cell(f"{title}, t", own.name, t),
                Cell(f"{title}, p", own.name, p),
            ]
    remark = (
        "The corrected resampled t-test of Nadeau and Bengio, two-sided, between the settings of "
        "Tables 1 and 2. Choosing those on the test folds favours the method that has more."
    )
    title = f"{methods[0]} against {methods[1]}"
    return [ResultTable("t-test", title, remark, ("figure", "set"), cells, 3)]
