"""A paper's experiment as steps: the pipeline on each split of each data set, and its scores."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from wec.benchmark import bagging_paper, published, wec_paper
from wec.benchmark.data_set import DataSet
from wec.benchmark.document import Document
from wec.benchmark.results import SetResults
from wec.benchmark.run import BenchmarkRun
from wec.benchmark.scoring import WITH_RATES, Score, score_ensembles, score_grid, split_rows
from wec.data.corpus import Corpus
from wec.ensemble.members import Member
from wec.settings.method import Settings
from wec.training.pipeline import pipeline
from wec.training.planning import plan_members
from wec.training.representing import FeatureSteps, represent
from wec.training.runner import Given, Runner, Step
from wec.training.steps import split_folds

_MOST_FOLDS = 100  # that a column may name


@dataclass(frozen=True)
class Split:
    title: str
    corpus: Step[Corpus]
    test: Step[Corpus]


def cross_validation(
    runner: Runner, run: BenchmarkRun, data: DataSet, source: Step[Corpus]
) -> Iterator[Split]:
    parts: dict[str, Any] = {name: source.part(name) for name in ("target", "groups", "times")}
    parts["copies"] = source.part("texts")  # only identical ones, to stay near the papers' splits
    parts |= {"in_process": True, "count": _MOST_FOLDS if data.reading.group else run.splits}
    for repeat in range(1 if run.paper == "wec" else run.repeats):
        folds = Step(split_folds, f"split {data.name}", seed=run.seed + repeat, **parts)
        for fold in range(runner.result(folds).count):
            title = f"{data.name} {repeat + 1}.{fold + 1}"
            own: dict[str, Any] = {"corpus": source, "folds": folds, "fold": fold}
            yield Split(
                title,
                Step(split_rows, f"training rows {title}", in_process=True, held=False, **own),
                Step(split_rows, f"test rows {title}", held=True, **own),
            )


def experiment(
    runner: Runner, run: BenchmarkRun, sets: dict[str, list[Split]], notes: list[str]
) -> Document:
    splits = [split for own in sets.values() for split in own]
    grids = {s: _grids(runner, run, s) if run.paper == "bagging-rs" else [] for s in splits}
    ensembles = {split: _ensembles(runner, run, split, notes) for split in splits}
    runner.run(*ensembles.values(), *(step for steps in grids.values() for step in steps))

    def scores(split: Split) -> list[Score]:
        scored = runner.result(ensembles[split])["scores"]
        grid = [score for step in grids[split] for score in runner.result(step)]
        # Beside a grid, the ensemble's own members would pass for methods of the paper.
        return grid + scored[-1:] if grid else scored

    results = [
        SetResults(
            name,
            len(runner.result(own[0].corpus).texts),
            list(map(scores, own)),
            runner.result(ensembles[own[0]])["weights"],
        )
        for name, own in sets.items()
    ]
    notes = list(dict.fromkeys(notes))
    missing = [name for name in published.SETS[run.paper] if name not in sets]
    if not run.sets and 0 < len(missing) < len(published.SETS[run.paper]):
        notes.append(f"Of the paper's sets, these were not found: {', '.join(missing)}.")
    if run.paper == "wec":
        return wec_paper.document(results, notes)
    return bagging_paper.document(results, notes, run.splits)


def _ensembles(
    runner: Runner, run: BenchmarkRun, split: Split, notes: list[str]
) -> Step[dict[str, Any]]:
    trainings = {name: pipeline(runner, split.corpus, own) for name, own in run.ensembles.items()}
    corpus = runner.result(split.corpus)
    features: dict[str, FeatureSteps] = {}
    fitted: dict[Member, Step[Any]] = {}
    for training in trainings.values():
        features |= training.features
        fitted |= training.fitted
        notes += [note for note in training.notes if note not in corpus.notes]
    return Step(
        score_ensembles,
        f"score {split.title}",
        members=list(fitted),
        representations=[features[member.representation].arrays for member in fitted],
        fitted=list(fitted.values()),
        ensembles={name: list(map(str, own.fitted)) for name, own in trainings.items()},
        weights=[training.weights for training in trainings.values()],
        boilerplate=training.boilerplate,  # the ensembles share a preset, and so this too
        classes=corpus.target.class_names,
        test=split.test,
    )


def _grids(runner: Runner, run: BenchmarkRun, split: Split) -> list[Step[list[Score]]]:
    corpus = runner.result(split.corpus)
    settings = Settings.of({"members": list(map(str, run.methods)), "options": run.options})
    members, _ = plan_members(settings, corpus.texts, corpus.are_counts)
    features = represent(runner, members, Given(corpus.texts, split.corpus))
    return [
        Step(
            score_grid,
            f"grid of {member} on {split.title}",
            member=member,
            sizes=sorted(set(run.sizes)),
            rates=sorted(set(run.rates)) if member.learner == WITH_RATES else [],
            representation=features[member.representation].arrays,
            features=features[member.representation].matrix,
            target=Given(corpus.target, split.corpus),
            test=split.test,
            seed=run.seed,
        )
        for member in members
    ]
