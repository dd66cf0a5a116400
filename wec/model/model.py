"""A trained ensemble, ready to predict: Algorithm 3 of the paper."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from wec.data.corpus import Columns
from wec.data.near_copies import Fingerprints
from wec.ensemble.combiner import Combiner
from wec.ensemble.members import Member
from wec.features.batch import Batch, batches
from wec.features.boilerplate.remover import Remover
from wec.features.protocol import Features, Transform
from wec.features.registry import REPRESENTATIONS
from wec.learners.context import cores
from wec.learners.protocol import Scorer
from wec.model.familiarity import NO_OTHER, Familiarity
from wec.store.bundle import Arrays
from wec.target.target import Label


@dataclass(frozen=True, eq=False)
class Model:
    classes: list[Label]  # ordered by their names
    representations: dict[str, Arrays]
    members: dict[str, Arrays]
    combiner: Combiner
    columns: Columns | None
    training: dict[str, Any]  # settings, scores and the like: for people, not for predicting
    label_dtype: str = "object"  # the NumPy type in which the estimator returns labels
    fingerprints: Fingerprints | None = None  # of the training texts, to spot them in a test file
    boilerplate: Arrays = field(default_factory=dict)  # empty if texts are read whole
    familiarity: Arrays = field(default_factory=dict)  # empty up to format 3
    held_out: Arrays = field(default_factory=dict)  # rows' labels and likeliest classes; no text

    @property
    def class_names(self) -> list[str]:
        return [str(label) for label in self.classes]

    @property
    def has_other(self) -> bool:
        """Whether one class means "none of these", and takes the unfamiliar texts."""
        return bool(self.familiarity) and self.familiarity["other"].item() != NO_OTHER

    def probabilities(self, texts: Sequence[str], threads: int | None = None) -> np.ndarray:
        return self.assess(texts, threads)[0]

    def assess(
        self, texts: Sequence[str], threads: int | None = None
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """The probabilities, and each text's familiarity if the model has learned any."""
        if not (familiarity := self._familiarity):
            return self.map(self.combiner.probabilities, texts, threads), None

        parts = self._map(
            lambda logits, *read: familiarity(self.combiner.probabilities(logits), *read),
            texts,
            threads,
            self._remover,
        )
        probabilities, found = map(np.concatenate, zip(*parts, strict=True))
        return probabilities, found

    def without_boilerplate(self, texts: Sequence[str]) -> list[str]:
        return self._remover(texts) if self._remover else list(texts)

    def map(
        self,
        use: Callable[[np.ndarray], np.ndarray],
        texts: Sequence[str],
        threads: int | None = None,
        keep_boilerplate: bool = False,
    ) -> np.ndarray:
        """Apply `use` to the members' logits (rows x members x classes), batch by batch."""
        remover = None if keep_boilerplate else self._remover
        return np.concatenate(self._map(lambda logits, *_: use(logits), texts, threads, remover))

    def _map[Result](
        self,
        use: Callable[[np.ndarray, Batch, dict[str, Features]], Result],
        texts: Sequence[str],
        threads: int | None,
        remover: Remover | None,
    ) -> list[Result]:
        transforms, scorers = self._loaded

        def run(batch: Batch) -> Result:
            logits = np.empty((len(self.classes), len(scorers), len(batch)), np.float32).T
            features = {}
            if batch:
                batch, trust = remover.clean(batch) if remover else (batch, np.ones(1))
                features = {name: transform(batch) for name, transform in transforms.items()}
                for place, (representation, score) in enumerate(scorers):
                    logits[:, place] = score(features[representation])
                logits *= trust.astype(np.float32)[:, None, None]
            return use(logits, batch, features)

        parts = list(batches(texts)) or [Batch()]
        if len(parts) == 1:
            return [run(parts[0])]
        with ThreadPoolExecutor(threads or cores()) as pool:
            # A batch is let go once it is done, and its decoded text with it.
            return list(pool.map(lambda part: run(Batch(part)), parts))

    @cached_property
    def _familiarity(self) -> Familiarity | None:
        return Familiarity(self.familiarity) if self.familiarity else None

    @cached_property
    def _remover(self) -> Remover | None:
        return Remover(self.boilerplate) if self.boilerplate else None

    @cached_property
    def _loaded(self) -> tuple[dict[str, Transform], list[tuple[str, Scorer]]]:
        transforms = {
            name: REPRESENTATIONS.get(name).load(arrays)
            for name, arrays in self.representations.items()
        }
        members = [(Member.named(name), arrays) for name, arrays in self.members.items()]
        return transforms, [(m.representation, m.load(arrays)) for m, arrays in members]

    def __getstate__(self) -> dict[str, Any]:
        # scikit-learn pickles estimators to run them in parallel, and closures cannot be.
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}
