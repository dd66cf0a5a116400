"""Gradient-boosted trees, saved in XGBoost's own format."""

from dataclasses import dataclass

import numpy as np
import xgboost
from scipy.sparse import csr_array, csr_matrix

from wec.learners.linear import two_columns
from wec.learners.protocol import Output, Sample, Scorer
from wec.store.bundle import Arrays


@dataclass(frozen=True)
class BoostedTrees:
    output: Output = "logits"
    rounds: int = 100
    depth: int = 3
    learning_rate: float = 0.1
    bins: int = 4  # whether a word occurs matters most; XGBoost's 256 cost up to ten times more

    def fit(self, sample: Sample) -> Arrays:
        objective = (
            {"objective": "binary:logistic"}
            if sample.n_classes == 2
            else {"objective": "multi:softprob", "num_class": sample.n_classes}
        )
        shape = {"max_depth": self.depth, "eta": self.learning_rate, "max_bin": self.bins}
        data = xgboost.DMatrix(sample.matrix(), sample.labels, weight=sample.weights, nthread=1)
        booster = xgboost.train(
            {**objective, **shape, "seed": sample.seed, "nthread": 1}, data, self.rounds
        )
        return {"booster": np.frombuffer(booster.save_raw("ubj"), np.uint8)}

    def load(self, arrays: Arrays) -> Scorer:
        booster = xgboost.Booster({"nthread": 1}, model_file=bytearray(arrays["booster"].data))

        def score(features: csr_array) -> np.ndarray:
            logits = booster.inplace_predict(
                csr_matrix(features), predict_type="margin", strict_shape=True
            )
            return two_columns(logits)

        return score
