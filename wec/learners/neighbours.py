"""Nearest neighbours. The saved learner is its training matrix."""

from typing import ClassVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
from scipy.sparse import csr_array
from sklearn.utils import gen_batches

from wec.features.sparse import matrix_arrays, matrix_of
from wec.learners.protocol import Output, Sample, Scorer
from wec.store.bundle import Arrays

_DISTANCES_AT_ONCE = 2**22


class Neighbours(BaseModel):
    """By Euclidean distance. scikit-learn's search merges sparse rows pair by pair, far slower."""

    model_config = ConfigDict(extra="forbid", frozen=True)
    output: ClassVar[Output] = "probabilities"

    neighbours: int = Field(1, ge=1)

    def fit(self, sample: Sample) -> Arrays:
        count = np.array([min(self.neighbours, len(sample.labels))])
        arrays = matrix_arrays(sample.matrix()) | {"labels": sample.labels, "neighbours": count}
        return arrays if sample.weights is None else arrays | {"votes": sample.weights}

    def load(self, arrays: Arrays) -> Scorer:
        known, labels, count = matrix_of(arrays), arrays["labels"], int(arrays["neighbours"][0])
        known.check_format()
        half_squares = known.multiply(known).sum(axis=1) / 2
        # An empty row is nearer to most unit rows than any other is, and says nothing.
        half_squares[half_squares == 0] = np.inf
        votes = arrays.get("votes", np.ones(len(labels)))
        by_feature = known.T.tocsr()

        def vote_shares(features: csr_array) -> np.ndarray:
            shares = np.zeros((features.shape[0], labels.max() + 1))
            for rows in gen_batches(len(shares), max(1, _DISTANCES_AT_ONCE // len(labels))):
                distances = half_squares - (features[rows] @ by_feature).toarray()
                places = np.arange(len(distances))
                for _ in range(count):
                    nearest = distances.argmin(axis=1)
                    shares[rows][places, labels[nearest]] += votes[nearest] / count
                    distances[places, nearest] = np.inf
            return shares / shares.sum(axis=1, keepdims=True) if "votes" in arrays else shares

        return vote_shares
