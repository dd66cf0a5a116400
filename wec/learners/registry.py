"""The learners by name."""

from wec.learners.protocol import Learner
from wec.registry import Registry

_NAIVE_BAYES = "wec.learners.naive_bayes:NaiveBayes"
_BAGGING_RS = "wec.learners.svm_ensembles:BaggingRS"
_TRANSFORMER = "wec.deep.transformer:Transformer"
_ULMFIT = "wec.deep.ulmfit.classifier:ULMFiT"

# The one representation that each kind of network reads.
OWN_REPRESENTATION = {_TRANSFORMER: "text", _ULMFIT: "lm"}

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
        "bagging_rs": (_BAGGING_RS, {}),
        "bagging": (_BAGGING_RS, {"subspace": 1.0}),
        "subspace": (_BAGGING_RS, {"subspace": 0.5, "bootstrap": False}),
        "boosting": ("wec.learners.svm_ensembles:Boosting", {}),
        "tree": ("wec.learners.forest:Tree", {}),
        "knn": ("wec.learners.neighbours:Neighbours", {}),
        "head": ("wec.learners.head:Head", {}),
        "transformer": (
            _TRANSFORMER,
            {"model": "FacebookAI/roberta-base", "multilingual": "FacebookAI/xlm-roberta-base"},
        ),
        "bert": (
            _TRANSFORMER,
            {
                "model": "google-bert/bert-base-uncased",
                "multilingual": "google-bert/bert-base-multilingual-cased",
                "folds": None,
                "epochs": 3,
                "min_steps": 0,
                "learning_rate": 2e-5,
                "frozen": 0.0,
            },
        ),
        "ulmfit": (_ULMFIT, {}),
    },
    pretrained=_TRANSFORMER,
)


def register_learner(name: str, learner: Learner) -> None:
    """Make `learner` usable in members such as `NAME:words`."""
    LEARNERS.add(name, learner)
