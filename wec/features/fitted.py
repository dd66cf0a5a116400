"""A representation that is fitted on all training texts at once."""

from collections.abc import Sequence
from dataclasses import dataclass

from wec.features.protocol import Features, Representation
from wec.store.bundle import Arrays


@dataclass(frozen=True)
class Fitted:
    arrays: Arrays
    matrix: Features


def fit_features(part: Representation, texts: Sequence[str]) -> Fitted:
    """Fit one representation on the training texts."""
    return Fitted(*part.fit(texts))
