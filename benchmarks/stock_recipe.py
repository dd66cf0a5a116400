"""Times the preset `paper` against the same recipe in plain scikit-learn, on the same cores.

python benchmarks/stock_recipe.py DATA [SET...]
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from sets import Split, splits
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import SVC
from xgboost import XGBClassifier

from wec import WECClassifier


def stock(split: Split) -> tuple[float, float]:
    """Seconds of training, and test accuracy."""
    began = time.perf_counter()
    classes, labels = np.unique(split.labels, return_inverse=True)
    members = []
    for kind in (CountVectorizer, TfidfVectorizer):
        vectorizer = kind(stop_words="english", max_features=5000)
        matrix = vectorizer.fit_transform(split.texts)
        matrix.sort_indices()  # libsvm would do it in place, and joblib shares arrays read-only
        members += [(vectorizer, matrix, learner) for learner in stock_learners()]
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    supports = [
        cross_val_predict(learner, matrix, labels, cv=folds, method="predict_proba", n_jobs=-1)
        for _, matrix, learner in members
    ]
    fitted = Parallel(-1, max_nbytes=None)(
        delayed(learner.fit)(matrix, labels) for _, matrix, learner in members
    )
    weights = one_particle_at_a_time(np.stack(supports, axis=1), labels)
    seconds = time.perf_counter() - began
    combined = sum(
        learner.predict_proba(vectorizer.transform(split.test_texts)) * own
        for (vectorizer, _, _), learner, own in zip(members, fitted, weights, strict=True)
    )
    return seconds, float(np.mean(classes[np.argmax(combined, axis=1)] == split.test_labels))


def stock_learners() -> list:
    return [
        RandomForestClassifier(100, random_state=0),
        MultinomialNB(),
        LogisticRegression(),
        SVC(kernel="linear", probability=True, random_state=0),
        XGBClassifier(n_estimators=100, max_depth=3, learning_rate=0.1, n_jobs=1),
    ]


def one_particle_at_a_time(supports: np.ndarray, labels: np.ndarray) -> np.ndarray:
    def loss(weights: np.ndarray) -> float:
        return float(np.mean((supports * weights).sum(axis=1).argmax(axis=1) != labels))

    random = np.random.default_rng(0)
    shape = supports.shape[1:]
    positions, velocities = random.random((50, *shape)), random.uniform(-1, 1, (50, *shape))
    own, losses = positions.copy(), np.array([loss(position) for position in positions])
    for _ in range(100):
        for i in range(50):
            pulls = random.random(shape) * (own[losses.argmin()] - positions[i])
            pulls += random.random(shape) * (own[i] - positions[i])
            velocities[i] = np.clip(0.9 * velocities[i] + 1.494 * pulls, -1, 1)
            positions[i] = np.clip(positions[i] + velocities[i], 0, 1)
            if (found := loss(positions[i])) < losses[i]:
                own[i], losses[i] = positions[i], found
    return own[losses.argmin()]


def ours(split: Split) -> tuple[float, float]:
    began = time.perf_counter()
    model = WECClassifier("paper").fit(split.texts, split.labels)
    return time.perf_counter() - began, model.score(split.test_texts, split.test_labels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", default=["reuters8", "newsgroups4"])
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| Set | Stock, s | wec, s | Times faster | Stock accuracy | wec accuracy |")
    print("|---" * 6 + "|")
    for name in arguments.sets:
        split = splits(arguments.data, name)[0]
        (our_time, our_score), (stock_time, stock_score) = ours(split), stock(split)
        print(
            f"| `{name}` | {stock_time:.0f} | {our_time:.0f} | {stock_time / our_time:.1f} "
            f"| {100 * stock_score:.2f} | {100 * our_score:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
