"""Tables II to IV and Figures 2 and 3 of the WEC paper."""

from collections.abc import Mapping, Sequence
from statistics import mean

from scipy.stats import rankdata

from wec.benchmark import figures, published
from wec.benchmark.document import Cell, Document, Picture, ResultTable
from wec.benchmark.published import Scores
from wec.benchmark.results import SetResults, all_scores

_METRICS = {"accuracy": "accuracy", "macro_f1": "macro F1"}
_AXES = ("method", "set")
_BRACKETS = "The published values are in brackets."


def document(results: Sequence[SetResults], notes: list[str]) -> Document:
    ensembles = list(results[0].weights)
    scores, ranks, curves = [], [], []
    for number, (metric, title) in enumerate(_METRICS.items(), 2):
        means = {
            own.name: {key.method: float(v.mean()) for key, v in own.by_setting(metric).items()}
            for own in results
        }
        ours = {
            name: {m: v for m, v in own.items() if m not in ensembles} | {"WEC": own[ensembles[-1]]}
            for name, own in means.items()
        }
        theirs = {name: own for name, own in published.TABLE_II[metric].items() if name in ours}
        remark = f"{_BRACKETS} The published WEC has BERT and ULMFiT." * bool(theirs)
        cells = _cells(ours, theirs)
        scores.append(ResultTable(f"table-2-{metric}", f"Table II: {title}", remark, _AXES, cells))
        remark = f"{_BRACKETS} They are ranks among 13 methods, or 11 without SVM." * bool(theirs)
        cells = _cells(_ranks(ours), _ranks(theirs))
        ranks.append(
            ResultTable(f"table-3-{metric}", f"Table III: {title}", remark, _AXES, cells, 1)
        )
        curves += _configurations(number, title, means, ensembles, theirs)
    if len(ensembles) > 1:
        notes = [*notes, f"In Tables II and III, WEC is the ensemble of {ensembles[-1]}."]
    parts: list[ResultTable | Picture] = [*scores, *ranks, _weights(results), *curves]
    title = "WEC: weighted ensemble of text classifiers"
    return Document(title, notes + _other_sizes(results), parts, all_scores(results))


def _cells(ours: Scores, theirs: Scores) -> list[Cell]:
    methods = dict.fromkeys(method for own in ours.values() for method in own)
    return [
        Cell(method, name, own.get(method), theirs.get(name, {}).get(method))
        for method in sorted(methods, key=lambda method: method == "WEC")
        for name, own in ours.items()
    ]


def _ranks(scores: Scores) -> Scores:
    ranks = {
        name: dict(zip(own, rankdata([-round(v, 9) for v in own.values()]).tolist(), strict=True))
        for name, own in scores.items()
    }
    methods = dict.fromkeys(method for own in ranks.values() for method in own)
    means = {m: mean(own[m] for own in ranks.values() if m in own) for m in methods}
    return ranks | {"mean rank": means}


def _configurations(
    number: int, metric: str, means: Scores, ensembles: list[str], theirs: Scores
) -> list[ResultTable | Picture]:
    ours = {name: {each: own[each] for each in ensembles} for name, own in means.items()}
    best: Mapping[str, float] = {name: own["WEC"] for name, own in theirs.items()}
    name, title = f"figure-{number}", f"Figure {number}: {metric} of each configuration"
    deep = next(iter(published.DEEP_CONFIGURATION))
    cells = _cells(ours, {each: {deep: value} for each, value in best.items()})
    if deep not in ensembles:
        cells += [Cell(deep, each, None, value) for each, value in best.items()]
    return [
        Picture(name, title, figures.configurations(ours, best, metric)),
        ResultTable(name, f"Figure {number} as a table", "", ("configuration", "set"), cells),
    ]


def _weights(results: Sequence[SetResults]) -> ResultTable:
    own = next((own for own in results if own.name == "newsgroups4"), results[0])
    # Of our ensembles, the one nearest to the paper's.
    name = next(n for n in [*published.DEEP_CONFIGURATION, *own.weights] if n in own.weights)
    theirs = published.TABLE_IV if own.name == "newsgroups4" else {}
    cells = []
    for member, by_class in own.weights[name].items():
        by_place = dict(enumerate(theirs.get(member, [])))
        for place, (label, weight) in enumerate(by_class.items()):
            cells.append(Cell(member, label, weight, by_place.get(place)))
    remark = f"Of {name} on {own.name}."
    if theirs:
        remark += f" {_BRACKETS} They go by order, as the paper does not name its classes."
    return ResultTable("table-4", "Table IV: weights", remark, ("member", "class"), cells)


def _other_sizes(results: Sequence[SetResults]) -> list[str]:
    return [
        f"{own.name} has {own.rows:,} training rows here and {rows:,} in the paper, "
        "so its scores cannot be compared with the published ones."
        for own in results
        if (rows := published.TRAINING_ROWS.get(own.name)) and abs(own.rows / rows - 1) > 0.05
    ]
