"""A member is a learner on a representation, named like `svm:tfidf`.

`svm:tfidf@500` reads only the 500 features of most information gain.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from wec.errors import InputError
from wec.features.protocol import Features, Representation
from wec.features.registry import ENCODER, REPRESENTATIONS
from wec.learners.protocol import Learner, Sample, Scorer
from wec.learners.registry import LEARNERS, OWN_REPRESENTATION
from wec.store.bundle import Arrays, Bundle, pack, unpack
lazy from wec.learners.selection import Selecting

Options = Mapping[str, Mapping[str, Any]]  # by the name of a learner or a representation

UNKNOWN_CLASS = -1e6  # the logit of a class that a fit never saw
_LEAST_PROBABILITY = 1e-7
_ROWS_AT_ONCE = 16_384  # of a fold, which are copied to be scored


@dataclass(frozen=True)
class Member:
    learner: str
    representation: str
    selected: int | None = None
    options: Options = field(default_factory=dict, compare=False)  # only fitting needs them

    @classmethod
    def named(cls, name: str, options: Options | None = None) -> Self:
        plain, at, size = name.rpartition("@")
        selected = int(size) if at and re.fullmatch(r"[0-9]{1,9}", size) else None
        learner, colon, representation = (name if selected is None else plain).partition(":")
        if not colon:
            representation = OWN_REPRESENTATION.get(LEARNERS.source(learner), "")
        if not representation:
            raise InputError(
                f"Unknown member {name!r}. Write LEARNER:REPRESENTATION, such as svm:words."
            )
        LEARNERS.check(learner)
        REPRESENTATIONS.check(representation)
        own = {n: o for n, o in (options or {}).items() if o and n in (learner, representation)}
        member = cls(learner, representation, selected, own)
        member._check_pairing()
        return member

    def __str__(self) -> str:
        selection = "" if self.selected is None else f"@{self.selected}"
        return f"{self.learner}:{self.representation}{selection}"

    def fit(
        self, features: Features, labels: np.ndarray, seed: int, weights: np.ndarray | None = None
    ) -> Arrays:
        """Fit on all rows."""
        rows = np.arange(len(labels))
        classes = int(labels.max()) + 1
        sample = Sample(self._readable(features), rows, labels, classes, seed, weights)
        return self._learner.fit(sample)

    def load(self, arrays: Arrays) -> Scorer:
        """Return a function from a matrix to logits, rows x classes."""
        learner = self._learner
        own = learner.load(arrays)
        score = (lambda features: own(self._readable(features))) if self.reads_vectors else own
        if learner.output == "probabilities":
            return lambda features: np.log(np.maximum(score(features), _LEAST_PROBABILITY))
        return score

    def held_out_logits(
        self,
        features: Features,
        labels: np.ndarray,
        fit: np.ndarray,
        held: np.ndarray,
        seed: int,
        weights: np.ndarray | None = None,
    ) -> np.ndarray:
        """Fit on the rows `fit`, which may lack classes, and score the rows `held`."""
        logits = np.full((len(held), labels.max() + 1), UNKNOWN_CLASS, np.float32)
        present, own_labels = np.unique(labels[fit], return_inverse=True)
        if len(present) == 1:
            logits[:, present] = 0
        else:
            own = None if weights is None else weights[fit] / weights[fit].mean()
            sample = Sample(self._readable(features), fit, own_labels, len(present), seed, own)
            score = self.load(self._learner.fit(sample))
            for start in range(0, len(held), _ROWS_AT_ONCE):
                part = slice(start, start + _ROWS_AT_ONCE)
                logits[part, present] = score(features[held[part]])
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
    def reads_vectors(self) -> bool:
        return REPRESENTATIONS.source(self.representation) == ENCODER

    @property
    def reads_texts(self) -> bool:
        return self.representation in OWN_REPRESENTATION.values()

    @property
    def is_deep(self) -> bool:
        return self.reads_vectors or self.reads_texts

    @property
    def featuriser(self) -> Representation:
        return REPRESENTATIONS.get(self.representation, self.options.get(self.representation))

    @property
    def parts(self) -> dict[str, Any]:
        return {self.representation: self.featuriser, self.learner: self._plain_learner}

    @property
    def _plain_learner(self) -> Learner:
        return LEARNERS.get(self.learner, self.options.get(self.learner))

    @property
    def _learner(self) -> Learner:
        if self.selected is None:
            return self._plain_learner

        return Selecting(self._plain_learner, self.selected, self.representation != "tf")

    def _readable(self, features: Features) -> Features:
        return csr_array(features) if self.reads_vectors and self.learner != "head" else features

    def _check_pairing(self) -> None:
        needed = OWN_REPRESENTATION.get(LEARNERS.source(self.learner))
        if needed and needed != self.representation:
            fault = f"Write {self.learner}:{needed}"
        elif not needed and self.reads_texts:
            fault = f"Only a network reads {self.representation}"
        elif self.learner == "head" and not self.reads_vectors:
            fault = "head reads an encoder, as in head:minilm"
        elif self.learner in ("nb", "mnb", "nbsvm") and self.reads_vectors:
            fault = f"Naive Bayes needs counts. Write head:{self.representation}"
        elif self.selected is not None and (self.is_deep or not self.selected):
            fault = "@ selects one or more sparse features, as in svm:words@500"
        else:
            return
        raise InputError(f"There is no member {self}. {fault}.")
