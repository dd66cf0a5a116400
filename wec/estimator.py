"""WEC as a scikit-learn classifier."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from wec.data.in_memory import as_groups, as_labels, as_texts, as_times
from wec.model import Model
from wec.model_file import read_model, write_model
from wec.settings import DEFAULT_PRESET, Settings
from wec.training import train


class WECClassifier(ClassifierMixin, BaseEstimator):
    """A weighted ensemble of text classifiers. A parameter left at None comes from the preset.

    docs/python.md describes the parameters and the fitted attributes.
    """

    def __init__(
        self,
        preset: str = DEFAULT_PRESET,
        *,
        members: Sequence[str] | None = None,
        folds: int | None = None,
        seed: int = 0,
        metric: str | None = None,
        pooling: str | None = None,
        drop_below: float | None = None,
        swarm: Mapping[str, float] | None = None,
        time_limit: str | float | None = None,
        options: Mapping[str, Mapping[str, Any]] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.preset = preset
        self.members = members
        self.folds = folds
        self.seed = seed
        self.metric = metric
        self.pooling = pooling
        self.drop_below = drop_below
        self.swarm = swarm
        self.time_limit = time_limit
        self.options = options
        self.n_jobs = n_jobs

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        times: ArrayLike | None = None,
    ) -> Self:
        settings = Settings.of({name: getattr(self, name) for name in Settings.model_fields})
        texts = as_texts(X)
        labels, label_dtype = as_labels(y, len(texts))
        model = train(
            texts,
            labels,
            settings,
            None if groups is None else as_groups(groups, len(texts)),
            None if times is None else as_times(times, len(texts)),
            self._threads,
        )
        return self._adopt(replace(model, label_dtype=label_dtype))

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "model_")
        return self.model_.probabilities(as_texts(X), self._threads)[:, self._class_order]

    def predict(self, X: ArrayLike) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def save(self, path: str | os.PathLike[str]) -> None:
        check_is_fitted(self, "model_")
        write_model(self.model_, os.fspath(path))

    def _adopt(self, model: Model) -> Self:
        classes = np.array(model.classes, model.label_dtype)
        self._class_order = np.argsort(classes)  # scikit-learn expects sorted classes
        self.model_ = model
        self.classes_ = classes[self._class_order]
        self.members_ = list(model.members)
        self.weights_ = model.combiner.weights[:, self._class_order]
        self.scores_: dict[str, Any] = model.training["scores"]
        return self

    @property
    def _threads(self) -> int | None:
        return None if self.n_jobs is None else effective_n_jobs(self.n_jobs)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags


def load(path: str | os.PathLike[str]) -> WECClassifier:
    """Open a model that `wec train` or `WECClassifier.save` wrote."""
    model = read_model(os.fspath(path))
    return WECClassifier(**model.training["settings"])._adopt(model)
