"""One member, on one fold or on all rows."""

from tasks.conditions import resumably
from tasks.features import read_matrix
from tasks.folds import read_folds
from tasks.provenance import part_digest
from tasks.step import step
from wec.ensemble.members import Member, Options
from wec.store.bundle import Bundle
from wec.store.store import Store


@step()
def fit_fold(
    store: Store,
    member: str,
    options: Options,
    features: str,
    folds: str,
    fold: int,
    seed: int,
    deadline: float | None,
) -> Bundle:
    """Fit a member without one fold, and score that fold."""
    own = Member.named(member, options)
    split, labels = read_folds(store, folds)
    given = read_matrix(store, features), labels, *split.split(fold), seed
    identity = [part_digest(own.parts[own.learner]), features, folds, seed, fold]
    logits = resumably(store, identity, deadline, own.held_out_logits, *given)
    return Bundle(arrays={"logits": logits})


@step()
def fit_all(
    store: Store,
    member: str,
    options: Options,
    features: str,
    folds: str,
    seed: int,
    deadline: float | None,
) -> Bundle:
    """Fit a member on all rows."""
    own = Member.named(member, options)
    given = read_matrix(store, features), read_folds(store, folds)[1], seed
    identity = [part_digest(own.parts[own.learner]), features, folds, seed]
    return Bundle(arrays=resumably(store, identity, deadline, own.fit, *given))
