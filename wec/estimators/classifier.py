"""WEC as a scikit-learn classifier."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from wec.data.corpus import Corpus
from wec.data.in_memory import as_groups, as_labels, as_texts, as_times, as_weights
from wec.ensemble.members import Member
from wec.errors import InputError
from wec.model.file import read_model, write_model
from wec.model.model import Model
from wec.prediction.labelling import Labeller
from wec.prediction.promises import unmet_promise
from wec.prediction.rule import Predictions
from wec.settings.method import DEFAULT_PRESET, Settings
from wec.settings.rule import RuleOptions
from wec.target.target import Label, Target
from wec.training.pipeline import pipeline
from wec.training.runner import Given
from wec.training.threads import ThreadRunner
from wec.trust.explanation import Explanation, explain
from wec.versions.references import made_on, resolve
lazy from wec.report.page import write_report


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
        keep_boilerplate: bool | None = None,
        other: Label | None = None,
        options: Mapping[str, Mapping[str, Any]] | None = None,
        class_weight: str | Mapping[Any, float] | None = None,
        min_precision: float | None = None,
        min_class_precision: float | Mapping[Any, float] | None = None,
        min_recall: Mapping[Any, float] | None = None,
        min_confidence: float | None = None,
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
        self.keep_boilerplate = keep_boilerplate
        self.other = other
        self.options = options
        self.class_weight = class_weight
        self.min_precision = min_precision
        self.min_class_precision = min_class_precision
        self.min_recall = min_recall
        self.min_confidence = min_confidence
        self.n_jobs = n_jobs

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        times: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        settings = Settings.of({name: getattr(self, name) for name in Settings.model_fields})
        texts = as_texts(X)
        labels, label_dtype = as_labels(y, len(texts))
        corpus = Corpus(
            texts,
            Target.of(labels),
            None if groups is None else as_groups(groups, len(texts)),
            None if times is None else as_times(times, len(texts)),
            are_counts=issparse(X),
            numbers=list(range(len(texts))),
            weights=None if sample_weight is None else as_weights(sample_weight, len(texts)),
        )
        if corpus.weights:
            corpus = corpus.take(np.flatnonzero(corpus.weights).tolist())
        corpus = corpus.in_fixed_order()
        for name in settings.members:
            Member.named(name).check_savable()
        runner = ThreadRunner(self._threads)
        # With one thread for each step's arithmetic, results do not depend on the number of cores.
        with threadpool_limits(1):
            training = pipeline(runner, Given(corpus), settings)
            runner.run(training.model, training.validation)
        model, validation = runner.result(training.model), runner.result(training.validation)
        if unmet := unmet_promise(
            model
        ):  # not an error, as `set_params` mends it without a new fit
            warnings.warn(unmet, stacklevel=2)
        self._adopt(replace(model, label_dtype=label_dtype), "", datetime.now(UTC).date())
        # NaN for a row that was never held out: one of weight 0, or with `times` an older one.
        self.oof_probabilities_ = np.full((len(texts), len(self.classes_)), np.nan, np.float32)
        rows = np.array(corpus.numbers)[validation.rows]
        self.oof_probabilities_[rows] = validation.probabilities[:, self._class_order]
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "model_")
        return self.model_.probabilities(as_texts(X), self._threads)[:, self._class_order]

    def predict(self, X: ArrayLike) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def label(
        self,
        X: ArrayLike,
        *,
        min_precision: float | None = None,
        min_class_precision: float | Mapping[Any, float] | None = None,
        min_recall: Mapping[Any, float] | None = None,
        min_confidence: float | None = None,
        saved_rule: bool = True,
        top_k: int = 1,
        scores: bool = False,
    ) -> Predictions:
        """The columns of `wec predict`, as lists. An abstention is None.

        The estimator's own decision rule applies, and each argument overrides its part of it.
        """
        given, labeller = locals(), self._labeller
        asked = RuleOptions.of({name: given[name] for name in RuleOptions.model_fields})
        options = (self._rule_options.rule_options if saved_rule else {}) | asked.rule_options
        rule = labeller.rule(RuleOptions.of(options), top_k, scores, saved_rule=False)
        return labeller.label(as_texts(X), rule, self._threads)

    def explain(self, text: str, top: int = 10) -> Explanation:
        """Each member's vote, and the `top` words for and against the label."""
        return explain(self._labeller, as_texts([text])[0], top)

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write the HTML report."""
        write_report(self._model_with_rule, os.fspath(path), name=self._name, day=self._day)

    def save(self, path: str | os.PathLike[str]) -> None:
        model = self._model_with_rule
        if unmet := unmet_promise(model):
            raise InputError(unmet)
        write_model(model, os.fspath(path))

    def _adopt(self, model: Model, name: str, day: date | None) -> Self:
        self._name, self._day = name, day
        classes = np.array(model.classes, model.label_dtype)
        self._class_order = np.argsort(classes)  # scikit-learn expects sorted classes
        self.model_ = model
        self.classes_ = classes[self._class_order]
        self.members_ = list(model.members)
        self.weights_ = model.combiner.weights[:, self._class_order]
        self.scores_: dict[str, Any] = model.training["scores"]
        return self

    @property
    def _rule_options(self) -> RuleOptions:
        return RuleOptions.of({name: getattr(self, name) for name in RuleOptions.model_fields})

    @property
    def _model_with_rule(self) -> Model:
        """The rule needs no fit, so it follows the parameters as they are now."""
        check_is_fitted(self, "model_")
        training = self.model_.training
        settings = training["settings"] | self._rule_options.model_dump()
        return replace(self.model_, training=training | {"settings": settings})

    @property
    def _labeller(self) -> Labeller:
        check_is_fitted(self, "model_")
        return Labeller(self.model_)

    @property
    def _threads(self) -> int | None:
        return None if self.n_jobs is None else effective_n_jobs(self.n_jobs)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags


def load(path: str | os.PathLike[str], store: str | None = None) -> WECClassifier:
    """Open a model file, or NAME or NAME@VERSION in the store."""
    reference = os.fspath(path)
    uri = resolve(reference, store)
    model = read_model(uri)
    return WECClassifier(**model.training["settings"])._adopt(
        model, *made_on(reference, uri, store)
    )
