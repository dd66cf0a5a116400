"""Bagging-RS SVM (Wang, 2017) as a scikit-learn classifier of numeric matrices."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from wec.errors import InputError
from wec.learners.protocol import Sample
from wec.learners.svm_ensembles import BaggingRS

_MATRIX = {"accept_sparse": "csr", "dtype": np.float32}


class BaggingRSSVM(ClassifierMixin, BaseEstimator):
    """Linear SVMs on bootstrap samples of the rows and random shares of the columns, which vote.

    Rows should be of about unit length, as TF-IDF's are. docs/python.md has the parameters.
    """

    def __init__(
        self,
        n_estimators: int = 10,
        *,
        subspace: float = 0.7,
        bootstrap: bool = True,
        C: float = 1.0,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.subspace = subspace
        self.bootstrap = bootstrap
        self.C = C
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        learner = BaggingRS(
            voters=self.n_estimators, subspace=self.subspace, bootstrap=self.bootstrap, cost=self.C
        )
        matrix, names = validate_data(self, X, y, **_MATRIX)
        check_classification_targets(names)
        self.classes_, labels = np.unique(names, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("The labels have only one class. Training needs at least two.")
        seed = int(check_random_state(self.random_state).randint(2**31))
        rows = np.arange(len(labels))
        self.arrays_ = learner.fit(
            Sample(csr_array(matrix), rows, labels, len(self.classes_), seed)
        )
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Each class's share of the votes."""
        check_is_fitted(self, "arrays_")
        matrix = csr_array(validate_data(self, X, reset=False, **_MATRIX))
        return BaggingRS().load(self.arrays_)(matrix)

    def predict(self, X: ArrayLike) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
