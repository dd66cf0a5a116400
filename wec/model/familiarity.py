"""How much a text resembles the training texts, and what that does to its probabilities.

The members scale whatever n-grams they know of a text to unit length. One known word thus weighs
as much as a whole sentence, and a text of no class can seem certain. This corrects both.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from wec.features.batch import Batch
from wec.model.prototypes import NGramPrototypes, VectorPrototypes
from wec.store.bundle import Arrays, under

UNFAMILIAR_BELOW = 0.5
NO_OTHER = -1


class Signals:
    """Measures texts against the prototypes of their likeliest class."""

    def __init__(self, arrays: Arrays) -> None:
        self._other = arrays["other"].item()
        self._ngrams = NGramPrototypes(under("ngrams", arrays))
        vectors = under("vectors", arrays)
        self._vectors = VectorPrototypes(vectors) if vectors else None

    def __call__(
        self, batch: Batch, probabilities: np.ndarray, vectors: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Signals x texts, each higher for a familiar text, and how much of each is known."""
        if self._other != NO_OTHER:
            probabilities = probabilities - (np.arange(probabilities.shape[1]) == self._other) * 2
        best = probabilities.argmax(axis=1)
        top = probabilities[np.arange(len(batch)), best].clip(1e-6, 1 - 1e-6)
        odds = np.log(top / (1 - top))
        like = self._ngrams.compare(batch, best)
        signals = [
            np.sqrt(like.cosine * like.fullness),
            np.arcsinh(odds * like.fullness / 2),  # extreme odds say no more than high ones
            like.known_share * like.fullness,
        ]
        if self._vectors and vectors is not None:
            signals.append(self._vectors.nearest(vectors, best))
        return np.array(signals), like.known


@dataclass(frozen=True)
class Scale:
    """What the held-out rows say of the signals."""

    weights: np.ndarray  # one for each signal
    threshold: np.ndarray  # of their weighted sum, at which the familiarity is one half
    least_known: np.ndarray  # with less that is known, a text's logits shrink
    least_likeness: np.ndarray  # the same for the first signal
    caution: np.ndarray  # the power by which they shrink below that
    doubt: np.ndarray  # the least chance of an error that so many rows can show
    other: np.ndarray  # the class that means "none of these", or NO_OTHER

    def sharpness(self, signals: np.ndarray, known: np.ndarray) -> np.ndarray:
        """A factor for each text's logits, below 1 where there is little evidence for them."""
        by_likeness = (signals[0] / self.least_likeness) ** self.caution
        return np.minimum(np.sqrt(known / self.least_known), by_likeness).clip(0.1, 1)

    def apply(
        self, probabilities: np.ndarray, signals: np.ndarray, known: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Calibrated probabilities, and the familiarity. Only `other` can overtake a class.

        Probabilities in double precision are changed in place.
        """
        familiarity = (1 + np.tanh((self.weights @ signals - self.threshold) / 2)) / 2
        classes = probabilities.shape[1]
        shares = probabilities.astype(float, copy=False)
        sharpness = self.sharpness(signals, known)
        if (weak := sharpness < 1).any():
            shares[weak] = tempered(shares[weak], sharpness[weak])
        shares *= 1 - self.doubt
        shares += self.doubt / classes

        if (strange := familiarity < UNFAMILIAR_BELOW).any():
            rest = 1 / classes if self.other == NO_OTHER else np.arange(classes) == self.other
            kept = familiarity[strange, None].clip(1e-3)  # enough to keep the classes' order
            shares[strange] = kept * shares[strange] + (1 - kept) * rest
        return shares, familiarity


def tempered(probabilities: np.ndarray, sharpness: np.ndarray) -> np.ndarray:
    shares = np.exp(np.log(np.maximum(probabilities, 1e-300, dtype=float)) * sharpness[:, None])
    return shares / shares.sum(axis=1, keepdims=True)


class Familiarity:
    def __init__(self, arrays: Arrays) -> None:
        self._signals, self._scale = Signals(arrays), Scale(**under("scale", arrays))
        self._encoder = arrays["encoder"].tobytes().decode()

    def __call__(
        self, probabilities: np.ndarray, batch: Batch, features: Mapping[str, np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """From the combiner's probabilities to the model's, and each text's familiarity."""
        if not batch:
            return probabilities, np.empty(0)
        found = self._signals(batch, probabilities, features.get(self._encoder))
        return self._scale.apply(probabilities, *found)
