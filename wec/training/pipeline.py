"""Algorithm 1 of the paper, as steps for a runner. The flows and the estimator all use it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wec.data.corpus import Corpus
from wec.ensemble.combiner import Combiner
from wec.ensemble.members import Member
from wec.ensemble.search import search
from wec.evaluation.notes import copy_notes
from wec.evaluation.validation import Validation, validate
from wec.model.model import Model
from wec.settings.method import Settings
from wec.store.bundle import Arrays
from wec.training.boilerplate import remove_boilerplate
from wec.training.familiarity import learn_familiarity, other_class
from wec.training.memory import check_memory
from wec.training.planning import fold_count, long_text_notes, plan_members
from wec.training.representing import FeatureSteps, represent
from wec.training.runner import Given, Runner, Step
from wec.training.steps import assemble, find_copies, fit_all, fit_fold, publish, split_folds
from wec.training.time_limit import Workload, with_fallback, within_time_limit


@dataclass(frozen=True)
class Training:
    """Steps that have not run yet. A caller pays only for those whose results it asks for."""

    boilerplate: Step[Arrays]  # what is removed from a text before any representation reads it
    features: dict[str, FeatureSteps]  # by representation
    fitted: dict[Member, Step[Arrays]]  # in the order of the support matrix
    weights: Step[tuple[Combiner, list[float]]]
    validation: Step[Validation]
    model: Step[Model]
    notes: list[str]


def pipeline(
    runner: Runner, source: Step[Corpus], settings: Settings, test_share: float = 0.0
) -> Training:
    """A time limit leaves room to predict `test_share` times as much text as the corpus has."""
    corpus, seed = runner.result(source), settings.seed
    corpus.target.check_trainable()
    settings.check_classes(corpus.target.class_names)
    other = other_class(settings.other, corpus.target)
    corpus, arrays = remove_boilerplate(corpus, settings)
    boilerplate = Given(arrays, source)
    planned, notes = plan_members(settings, corpus.texts, corpus.are_counts)
    planned = with_fallback(planned, settings, notes)
    if runner.is_local:
        check_memory(len(corpus.texts), len(planned), len(corpus.target.classes))
    weighted = corpus.target.weighted(corpus.weights, settings.class_weights(corpus.target))
    texts, target = Given(corpus.texts, source), Given(weighted, source)

    features = represent(runner, planned, texts)

    # Split the rows into folds that keep near-copies together. A costly member may use fewer.
    copies = Step(find_copies, "find near-copies", in_process=True, texts=texts, target=target)
    if settings.time_limit is None:  # the other cores need not wait for the folds
        early = list(dict.fromkeys(features[m.representation] for m in planned if not m.is_deep))
        runner.run(copies, *(step for own in early[:2] for step in (own.arrays, own.matrix)))
    notes += copy_notes(runner.result(copies).groups, corpus.target)
    folds = {
        count: Step(
            split_folds,
            "folds" if count == settings.folds else f"{count} folds",
            in_process=True,
            copies=copies.part("groups"),
            target=target,
            groups=Given(corpus.groups),
            times=Given(corpus.times),
            count=count,
            seed=seed,
        )
        for count in {settings.folds, *(fold_count(member, settings) for member in planned)}
    }

    # Fit each member without each fold, to score that fold, and once more on all rows.
    held_out: dict[Member, list[Step[np.ndarray]]] = {}
    fitted: dict[Member, Step[Arrays]] = {}
    for member in planned:
        own = folds[fold_count(member, settings)]
        matrix = features[member.representation].matrix
        fit: dict[str, Any] = {"member": member, "features": matrix, "target": target, "seed": seed}
        fit |= {"gpu": member.reads_texts}
        held_out[member] = [
            Step(fit_fold, f"fit {member} fold {fold + 1}", folds=own, fold=fold, **fit)
            for fold in range(runner.result(own).count)
        ]
        fitted[member] = Step(fit_all, f"fit {member} on all rows", **fit)

    workload = Workload(runner, texts, target, features, held_out, fitted, test_share)
    members = within_time_limit(planned, settings, workload, notes)
    for member in members:
        if member.is_deep:
            title = f"count long texts {member}"
            counted = Step(long_text_notes, title, in_process=True, member=member, texts=texts)
            notes += runner.result(counted)
    notes = list(dict.fromkeys(corpus.notes + notes))

    # The held-out scores make the support matrix, on which the swarm searches for the weights.
    support = Step(
        assemble,
        "assemble",
        members=members,
        held_out=[held_out[member] for member in members],
        own_folds=[folds[fold_count(member, settings)] for member in members],
        folds=folds[settings.folds],
        target=target,
    )
    searching: dict[str, Any] = {"support": support, "settings": settings.search, "seed": seed}
    weights = Step(search, "search weights", **searching)
    validation = Step(
        validate,
        "validate",
        by_time=runner.result(folds[settings.folds]).by_time,
        members=[str(member) for member in members],
        classes=corpus.target.class_names,
        **searching,
    )
    validation = Step(
        learn_familiarity,
        "learn familiarity",
        validation=validation,
        texts=texts,
        target=target,
        folds=folds[settings.folds],
        other=other,
        weights=weights,
        members=members,
        vectors=[features[m.representation].matrix for m in members if m.reads_vectors],
    )

    model = Step(
        publish,
        "publish",
        weights=weights,
        validation=validation,
        members=members,
        representations=[features[member.representation].arrays for member in members],
        fitted=[fitted[member] for member in members],
        boilerplate=boilerplate,
        target=target,
        columns=corpus.columns,
        settings=settings.method,
        notes=notes,
        fingerprints=copies.part("fingerprints"),
    )
    fitted = {member: fitted[member] for member in members}
    return Training(boilerplate, features, fitted, weights, validation, model, notes)
