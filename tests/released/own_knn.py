"""A user's learner from before `knn` was built in, under the name that it now needs."""

import numpy as np

from wec import register_learner


class NearestCentre:
    output = "margins"

    def fit(self, sample):
        matrix = sample.matrix()
        centres = [matrix[sample.labels == label].mean(axis=0) for label in range(sample.n_classes)]
        return {"centres": np.array(centres).T}

    def load(self, arrays):
        return lambda features: features @ arrays["centres"]


register_learner("own_knn", NearestCentre())
