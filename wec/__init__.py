"""Weighted ensembles of text classifiers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wec.bagging_rs import BaggingRSSVM
    from wec.errors import InputError, WecError
    from wec.estimator import WECClassifier, load
    from wec.learners.registry import register_learner

__version__ = "0.3.0"
__all__ = ["BaggingRSSVM", "InputError", "WECClassifier", "WecError", "load", "register_learner"]

# Imported on use, as scikit-learn alone would double the time of a small `wec predict`.
_HOMES = {
    "BaggingRSSVM": "wec.bagging_rs",
    "InputError": "wec.errors",
    "WecError": "wec.errors",
    "WECClassifier": "wec.estimator",
    "load": "wec.estimator",
    "register_learner": "wec.learners.registry",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wec' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
