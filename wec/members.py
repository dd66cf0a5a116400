"""A member is a learner on a representation, named like `svm:tfidf`."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from wec.bundle import Arrays, Bundle, pack, unpack
from wec.errors import InputError
from wec.features.registry import REPRESENTATIONS
from wec.learners.protocol import Learner, Sample, Scorer
from wec.learners.registry import LEARNERS

UNKNOWN_CLASS = -1e6  # the logit of a class that a fit never saw
_LEAST_PROBABILITY = 1e-7


@dataclass(frozen=True)
class Member:
    learner: str
    representation: str

    @classmethod
    def named(cls, name: str) -> Self:
        learner, colon, representation = name.partition(":")
        if not colon:
            raise InputError(
                f"Unknown member {name!r}. Write LEARNER:REPRESENTATION, such as svm:words."
            )
        LEARNERS.check(learner)
        REPRESENTATIONS.check(representation)
        return cls(learner, representation)

    def __str__(self) -> str:
        return f"{self.learner}:{self.representation}"

    def fit(self, features: csr_array, labels: np.ndarray, seed: int) -> Arrays:
        """Fit on all rows."""
        rows = np.arange(len(labels))
        return self._learner.fit(Sample(features, rows, labels, int(labels.max()) + 1, seed))

    def load(self, arrays: Arrays) -> Scorer:
        """Return a function from a matrix to logits, rows x classes."""
        learner = self._learner
        score = learner.load(arrays)
        if learner.output == "probabilities":
            return lambda features: np.log(np.maximum(score(features), _LEAST_PROBABILITY))
        return score

    def held_out_logits(
        self, features: csr_array, labels: np.ndarray, fit: np.ndarray, held: np.ndarray, seed: int
    ) -> np.ndarray:
        """Fit on the rows `fit`, which may lack classes, and score the rows `held`."""
        logits = np.full((len(held), labels.max() + 1), UNKNOWN_CLASS, np.float32)
        present, own_labels = np.unique(labels[fit], return_inverse=True)
        if len(present) == 1:
            logits[:, present] = 0
        else:
            arrays = self._learner.fit(Sample(features, fit, own_labels, len(present), seed))
            logits[:, present] = self.load(arrays)(features[held])
        return logits

    def check_savable(self) -> None:
        """Try a user's own learner on a toy sample, so that it fails before any real work."""
        if LEARNERS.is_built_in(self.learner):
            return
        labels = np.arange(60) % 3
        noise = np.random.default_rng(0).random((len(labels), 12))
        features = csr_array((noise + labels[:, None] * (np.arange(12) % 2)).astype(np.float32))
        try:
            arrays = unpack(pack(Bundle(arrays=self.fit(features, labels, 0)))).arrays
            logits = self.load(arrays)(features)
            if logits.shape != (len(labels), 3) or not np.isfinite(logits).all():
                raise ValueError("its scores are not finite numbers, rows x classes")
        except Exception as error:
            raise InputError(
                f"The learner {self.learner!r} cannot be saved and loaded ({error}). It needs "
                "`output`, a `fit` that returns a dict of numeric arrays, and a `load` for them."
            ) from error

    @property
    def gives_margins(self) -> bool:
        return self._learner.output == "margins"

    @property
    def _learner(self) -> Learner:
        return LEARNERS.get(self.learner)
