"""Ensembles of linear SVMs (Wang, 2017). Their supports are vote shares.

scikit-learn's ensembles copy the matrix for each voter, and its AdaBoost is not M1.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from wec.features.protocol import Features
from wec.learners.protocol import Output, Sample, Scorer
from wec.learners.svm import SVM
from wec.store.bundle import Arrays, prefixed, under

_VOTER_WEIGHTS = "says"  # their key in saved models


class _Voting(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
    output: ClassVar[Output] = "probabilities"

    voters: int = Field(10, ge=1, le=1000)
    cost: float = Field(1.0, gt=0)

    def load(self, arrays: Arrays) -> Scorer:
        weights = arrays[_VOTER_WEIGHTS]
        voters = [SVM().load(under(str(number), arrays)) for number in range(len(weights))]

        def vote_shares(features: Features) -> np.ndarray:
            shares = None
            for score, weight in zip(voters, weights / weights.sum(), strict=True):
                margins = score(features)
                shares = np.zeros(margins.shape) if shares is None else shares
                shares[np.arange(len(shares)), margins.argmax(axis=1)] += weight
            return np.asarray(shares)

        return vote_shares


class BaggingRS(_Voting):
    """Each voter sees a bootstrap sample of the rows and a random share of the columns."""

    subspace: float = Field(0.7, gt=0, le=1)
    bootstrap: bool = True

    def fit(self, sample: Sample) -> Arrays:
        random = np.random.default_rng(sample.seed)
        voters = [self._fit_voter(sample, random) for _ in range(self.voters)]
        return _voting_arrays(voters, [1.0] * self.voters)

    def _fit_voter(self, sample: Sample, random: np.random.Generator) -> Arrays:
        rows, columns = len(sample.rows), sample.features.shape[1]
        draws: np.ndarray = np.ones(rows)
        if self.bootstrap:
            draws = np.bincount(random.integers(rows, size=rows), minlength=rows)
        drawn = np.flatnonzero(draws)
        is_seen = random.permutation(columns) < max(1, round(self.subspace * columns))
        own = replace(
            sample.take(drawn),
            seed=int(random.integers(2**32)),
            weights=(draws * sample.weights_or_ones)[drawn],
        )
        return SVM(cost=self.cost).solve(own, lambda _, scales: np.copyto(scales, is_seen[:, None]))


class Boosting(_Voting):
    """AdaBoost.M1 (Freund and Schapire, 1996), by reweighting."""

    def fit(self, sample: Sample) -> Arrays:
        svm, matrix = SVM(cost=self.cost), sample.matrix()
        row_weights = sample.weights_or_ones.copy()
        voters: list[Arrays] = []
        weights: list[float] = []
        for _ in range(self.voters):
            voter = svm.solve(sample, row_weights=row_weights)
            wrong = svm.load(voter)(matrix).argmax(axis=1) != sample.labels
            error = row_weights[wrong].sum() / row_weights.sum()
            if not 0 < error < 0.5:
                return _voting_arrays(voters or [voter], weights or [1.0])
            voters.append(voter)
            weights.append(np.log((1 - error) / error))
            row_weights[wrong] *= (1 - error) / error
            row_weights = np.maximum(row_weights / row_weights.mean(), 1e-9)
        return _voting_arrays(voters, weights)


def _voting_arrays(voters: Sequence[Arrays], weights: Sequence[float]) -> Arrays:
    arrays = {_VOTER_WEIGHTS: np.array(weights)}
    for number, voter in enumerate(voters):
        arrays |= prefixed(str(number), voter)
    return arrays
