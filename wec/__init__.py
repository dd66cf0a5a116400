"""Weighted ensembles of text classifiers."""

from wec.model.release import __version__ as __version__

# Lazy, as scikit-learn alone would double the time of a small `wec predict`.
lazy from wec.errors import InputError, WecError
lazy from wec.estimators.bagging_rs import BaggingRSSVM
lazy from wec.estimators.classifier import WECClassifier, load
lazy from wec.learners.registry import register_learner

__all__ = ["BaggingRSSVM", "InputError", "WECClassifier", "WecError", "load", "register_learner"]
