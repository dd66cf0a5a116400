"""Fitted members and weights -> a model file, and its score on the test files."""

from typing import Any

from tasks.features import read_fitted
from tasks.search import combiner_of
from tasks.step import step
from wec.data.corpus import Columns
from wec.ensemble.members import Member
from wec.evaluation import scores as evaluation
from wec.evaluation.drift import Tally
from wec.model.file import from_bundle, to_bundle
from wec.store.bundle import Bundle
from wec.store.store import MODELS, Store
from wec.training.publishing import build_model


@step(MODELS + "/{key}.wec")
def publish(
    store: Store,
    features: dict[str, str],
    fitted: dict[str, str],
    weights: str,
    scores: str,
    classes: list[Any],
    columns: dict[str, Any],
    settings: dict[str, Any],
    notes: list[str],
) -> Bundle:
    """Write the model into the store."""
    searched = store.read(weights)
    validated = store.read(scores)
    held_out = validated.arrays["probabilities"]
    tally = Tally.of(held_out.argmax(axis=1), held_out.max(axis=1), len(classes))
    model = build_model(
        classes,
        [Member.named(name) for name in fitted],
        combiner_of(searched),
        lambda name: read_fitted(store, features[name]),
        lambda member: store.read(fitted[str(member)]).arrays,
        Columns.from_json(columns),
        {
            "settings": settings,
            "scores": validated.info,
            "tally": tally.to_json(),
            "swarm_loss": searched.info["swarm_loss"],
            "notes": notes,
        },
    )
    return store.share(to_bundle(model))


@step()
def evaluate(store: Store, model: str, test: str) -> Bundle:
    """Score the model on the test files."""
    batches = store.read(test).info["batches"]
    return Bundle(evaluation.evaluate(from_bundle(store.read_whole(model)), batches))
