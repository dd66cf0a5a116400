"""From what a user asks for to the decision rule that achieves it on a model's held-out rows."""

import numpy as np

from wec.errors import InputError
from wec.model.model import Model
from wec.prediction.abstention import Coverage, coverage_table
from wec.prediction.recall import choose, held_out_rows, recall_floors
from wec.prediction.rule import DecisionRule
from wec.settings.by_class import OTHERS, numbered
from wec.settings.rule import RuleOptions


def saved_options(model: Model) -> RuleOptions:
    """What the model was trained to promise. Its thresholds come from its own held-out rows."""
    settings = model.training["settings"]
    return RuleOptions.of({name: settings.get(name) for name in RuleOptions.model_fields})


def unmet_promise(model: Model) -> str | None:
    """Why the model cannot follow its saved rule, if it cannot."""
    try:
        find_rule(model, saved_options(model))
    except InputError as error:
        return f"The decision rule cannot be met. {error}"
    return None


def find_rule(model: Model, asked: RuleOptions) -> DecisionRule:
    """Recall is settled first. Precision is then proved on the decisions that this leaves."""
    names, least = model.class_names, asked.min_confidence or 0.0
    abstains = bool(asked.min_precision or asked.min_class_precision)
    if not (abstains or asked.min_recall):
        return DecisionRule(min_confidence=least)

    recalls = numbered(asked.min_recall, names)
    if recall := (asked.min_recall or {}).get(OTHERS):
        recalls = dict.fromkeys(range(len(names)), recall) | recalls
    if recalls or least:
        coverage, floors = _after_recall(model, recalls, least)
    else:
        coverage, floors = Coverage(model.training["scores"]), None

    precisions = numbered(asked.min_class_precision, names)
    coverage.limit_classes(precisions, names)
    if precision := (asked.min_class_precision or {}).get(OTHERS):
        others = sorted(set(range(len(names))) - precisions.keys() - recalls.keys())
        coverage.limit_where_possible(others, precision)
    cutoff = coverage.require(asked.min_precision) if asked.min_precision else coverage.widest()
    return DecisionRule(cutoff, abstains, floors, least, asked.min_precision or 0.0)


def _after_recall(
    model: Model, recalls: dict[int, float], min_confidence: float
) -> tuple[Coverage, np.ndarray | None]:
    if not model.held_out:
        raise InputError(
            "This model is from an earlier release, and lacks the held-out rows that are needed "
            "for a minimum recall, or for a minimum confidence beside a precision. Train it again."
        )
    floors = recall_floors(model.held_out, recalls, model.class_names)
    labels, classes, shares = held_out_rows(model.held_out)
    predicted, confidence, is_forced = choose(classes, shares, floors)
    confidence[is_forced] = 1  # no threshold holds these back
    kept = confidence >= min_confidence
    table = coverage_table(confidence[kept], labels[kept], predicted[kept], len(floors))
    sizes = np.bincount(labels, minlength=len(floors))
    by_class = {number: {"rows": size} for number, size in enumerate(sizes)}
    return Coverage({"coverage": table, "classes": by_class}), floors if recalls else None
