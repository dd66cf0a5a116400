"""Presets: named defaults for the settings."""

from typing import Any


def _on_tf_and_tfidf(*learners: str) -> tuple[str, ...]:
    return tuple(f"{learner}:{terms}" for terms in ("tf", "tfidf") for learner in learners)


_SPARSE = (
    "svm:words",
    "mnb:words",
    "nbsvm:bigrams",
    "mnb:bigrams",
    "nbsvm:pairs",
    "mnb:pairs",
    "svm:opening",
    "svm:letters",
    "nbsvm:chars",
)
_ENCODERS = ("head:mpnet", "head:roberta")
_FAST: frozendict[str, Any] = frozendict(
    members=_SPARSE,
    folds=5,
    pooling="log",
    drop_below=0.02,
    swarm=frozendict(particles=16, iterations=15),
)
_PAPER: frozendict[str, Any] = frozendict(folds=10, keep_boilerplate=True)

PRESETS: frozendict[str, frozendict[str, Any]] = frozendict(
    {
        "fast": _FAST,
        "paper": _PAPER | {"members": _on_tf_and_tfidf("rf", "nb", "lr", "svm", "xgb")},
        "balanced": _FAST | {"members": (*_SPARSE, *_ENCODERS)},
        "best": _FAST | {"members": (*_SPARSE, *_ENCODERS, "transformer:text")},
        "paper-deep": _PAPER
        | {"members": (*_on_tf_and_tfidf("rf", "nb", "lr"), "bert:text", "ulmfit:lm")},
    }
)
