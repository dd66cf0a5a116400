"""A scikit-learn classifier as a member. Importing this module registers it as `ridge`."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import RidgeClassifier

from wec import register_learner


@dataclass(frozen=True)
class Ridge:
    alpha: float = 1.0
    output = "margins"  # or "probabilities", or "logits"

    def fit(self, sample):
        model = RidgeClassifier(alpha=self.alpha).fit(sample.matrix(), sample.labels)
        return {"coef": np.atleast_2d(model.coef_), "intercept": np.atleast_1d(model.intercept_)}

    def load(self, arrays):
        def score(features):
            scores = features @ arrays["coef"].T + arrays["intercept"]
            # With two classes, scikit-learn gives one column. wec wants one for each class.
            return np.hstack([-scores, scores]) if scores.shape[1] == 1 else scores

        return score


register_learner("ridge", Ridge())
