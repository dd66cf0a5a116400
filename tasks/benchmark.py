"""A corpus -> its splits, and fitted members -> their scores on a split's test rows."""

from typing import Any

import numpy as np

from tasks.features import read_fitted, read_matrix
from tasks.folds import read_folds
from tasks.ingest import corpus_bundle
from tasks.search import combiner_of
from tasks.step import step
from wec.benchmark.scoring import TestRows, grid_scores
from wec.data.corpus import Columns, Corpus
from wec.ensemble.members import Member, Options
from wec.model.model import Model
from wec.store.bundle import Bundle
from wec.store.store import Store


@step()
def training_rows(store: Store, corpus: str, folds: str, fold: int) -> Bundle:
    """Make a corpus of the rows outside one fold."""
    info = store.read(corpus).info
    texts, labels = _rows(store, info, folds, fold, held=False)
    return corpus_bundle(Corpus(texts, labels, columns=Columns.from_json(info["columns"])))


@step()
def test_rows(store: Store, corpus: str, folds: str, fold: int) -> Bundle:
    """Make a test set of one fold."""
    return Bundle({"batches": [_rows(store, store.read(corpus).info, folds, fold, held=True)]})


@step()
def score_ensembles(
    store: Store,
    features: dict[str, str],
    fitted: dict[str, str],
    ensembles: list[tuple[str, list[str], str]],
    classes: list[str],
    test: str,
) -> Bundle:
    """Score each member, and each ensemble of them, on the test rows."""
    combiners = {name: combiner_of(store.read(weights)) for name, _, weights in ensembles}
    representations = {name: read_fitted(store, at) for name, at in features.items()}
    members = {name: store.read(at).arrays for name, at in fitted.items()}
    model = Model(list(classes), representations, members, combiners[ensembles[0][0]], None, {})
    rows = TestRows.of(store.read(test).info["batches"], classes)
    logits = model.map(np.ascontiguousarray, rows.texts, threads=1)
    place_of = {name: place for place, name in enumerate(members)}
    scores = [rows.score(name, logits[:, place]) for name, place in place_of.items()]
    by_class: dict[str, Any] = {}
    for name, own, _ in ensembles:
        combiner = combiners[name]
        places = [place_of[member] for member in own]
        scores.append(rows.score(name, combiner.probabilities(logits[:, places])))
        by_class[name] = {
            member: dict(zip(classes, row, strict=True))
            for member, row in zip(own, combiner.weights.tolist(), strict=True)
        }
    return Bundle({"scores": scores, "weights": by_class})


@step()
def score_grid(
    store: Store,
    member: str,
    options: Options,
    sizes: list[int],
    rates: list[float],
    representation: str,
    features: str,
    corpus: str,
    test: str,
    seed: int,
) -> Bundle:
    """Fit one member at each feature size and subspace rate, and score it on the test rows."""
    own, rows = Member.named(member, options), store.read(corpus)
    tested = TestRows.of(store.read(test).info["batches"], rows.info["classes"])
    test_features = own.featuriser.load(read_fitted(store, representation))(tested.texts)
    training = read_matrix(store, features), rows.arrays["labels"]
    scores = grid_scores(own, sizes, rates, training, test_features, tested, seed)
    return Bundle({"scores": list(scores)})


def _rows(
    store: Store, info: dict[str, Any], folds: str, fold: int, *, held: bool
) -> tuple[list[str], list[str]]:
    split, labels = read_folds(store, folds)
    rows = split.split(fold)[held].tolist()
    return [info["texts"][row] for row in rows], [info["classes"][labels[row]] for row in rows]
