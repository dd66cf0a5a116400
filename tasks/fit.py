"""One member, on one fold or on all rows."""

from tasks.features import read_matrix
from tasks.folds import read_folds
from tasks.step import step
from wec.bundle import Bundle
from wec.members import Member
from wec.store import Store


@step()
def fit_fold(store: Store, member: str, features: str, folds: str, fold: int, seed: int) -> Bundle:
    """Fit a member without one fold, and score that fold."""
    split, labels = read_folds(store, folds)
    matrix = read_matrix(store, features)
    logits = Member.named(member).held_out_logits(matrix, labels, *split.split(fold), seed)
    return Bundle(arrays={"logits": logits})


@step()
def fit_all(store: Store, member: str, features: str, folds: str, seed: int) -> Bundle:
    """Fit a member on all rows."""
    _, labels = read_folds(store, folds)
    return Bundle(arrays=Member.named(member).fit(read_matrix(store, features), labels, seed))
