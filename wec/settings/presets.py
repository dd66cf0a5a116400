"""Presets: named defaults for the settings."""

from typing import Any

PRESETS: dict[str, dict[str, Any]] = {
    "fast": {
        "members": [
            "svm:words",
            "mnb:words",
            "nbsvm:bigrams",
            "mnb:bigrams",
            "nbsvm:pairs",
            "mnb:pairs",
            "svm:opening",
            "svm:letters",
            "nbsvm:chars",
        ],
        "folds": 5,
        "pooling": "log",
        "drop_below": 0.02,
        "swarm": {"particles": 16, "iterations": 15},
    },
    "paper": {
        "members": [
            f"{learner}:{representation}"
            for representation in ("tf", "tfidf")
            for learner in ("rf", "nb", "lr", "svm", "xgb")
        ],
        "folds": 10,
    },
}
PRESETS["balanced"] = PRESETS["fast"] | {
    "members": [*PRESETS["fast"]["members"], "head:mpnet", "head:roberta"]
}
PRESETS["best"] = PRESETS["balanced"] | {
    "members": [*PRESETS["balanced"]["members"], "transformer:text"]
}
PRESETS["paper-deep"] = PRESETS["paper"] | {
    "members": [
        *(name for name in PRESETS["paper"]["members"] if not name.startswith(("svm", "xgb"))),
        "bert:text",
        "ulmfit:lm",
    ]
}
