"""The learners by name."""

from wec.learners.protocol import Learner
from wec.registry import Registry

_NAIVE_BAYES = "wec.learners.naive_bayes:NaiveBayes"

LEARNERS: Registry[Learner] = Registry(
    "learner",
    {
        "svm": ("wec.learners.svm:SVM", {}),
        "nbsvm": ("wec.learners.nbsvm:NBSVM", {}),
        "nb": (_NAIVE_BAYES, {}),
        "mnb": (_NAIVE_BAYES, {"smoothing": 0.05, "class_prior": False}),
        "lr": ("wec.learners.logistic:Logistic", {}),
        "rf": ("wec.learners.forest:Forest", {}),
        "xgb": ("wec.learners.boosted_trees:BoostedTrees", {}),
    },
)


def register_learner(name: str, learner: Learner) -> None:
    """Make `learner` usable in members such as `NAME:words`."""
    LEARNERS.add(name, learner)
