"""The papers' experiments and their results, in per cent.

Upadhyay, Nguyen, Massie and McCall, "WEC: Weighted Ensemble of Text Classifiers", IEEE CEC 2020.
Wang, "A Novel SVM Ensemble Approach for Automatic Document Classification", 2017.
"""

Scores = dict[str, dict[str, float]]  # by data set, then by method


def _on_both(*learners: str) -> list[str]:
    return [f"{learner}:{terms}" for terms in ("tf", "tfidf") for learner in learners]


def _scores(sets: list[str], by_method: dict[str, list[float]]) -> Scores:
    return {
        name: {method: row[place] for method, row in by_method.items() if place < len(row)}
        for place, name in enumerate(sets)
    }


WEC_SETS = ["newsgroups4", "reuters8", "deception", "agnews", "dbpedia"]
TRAINING_ROWS = dict(zip(WEC_SETS, [8335, 5485, 1200, 120_000, 560_000], strict=True))
CONFIGURATIONS = {
    "RF, NB, LR": _on_both("rf", "nb", "lr"),
    "RF, NB, LR, XGB": _on_both("rf", "nb", "lr", "xgb"),
    "RF, NB, LR, SVM": _on_both("rf", "nb", "lr", "svm"),
    "RF, NB, LR, SVM, XGB": _on_both("rf", "nb", "lr", "svm", "xgb"),
}
DEEP_CONFIGURATION = {
    "RF, NB, LR, BERT, ULMFiT": [*_on_both("rf", "nb", "lr"), "bert:text", "ulmfit:lm"]
}
# Table II. It has no SVM on the last two sets.
TABLE_II = {
    "accuracy": _scores(
        WEC_SETS,
        {
            "rf:tf": [91.66, 93.96, 86.75, 87.47, 96.36],
            "nb:tf": [95.30, 96.52, 87.50, 87.65, 95.06],
            "lr:tf": [94.31, 96.48, 84.50, 88.53, 97.22],
            "rf:tfidf": [91.88, 94.65, 87.00, 87.31, 96.39],
            "nb:tfidf": [95.84, 91.82, 86.50, 87.77, 94.55],
            "lr:tfidf": [95.59, 95.88, 87.75, 89.63, 97.18],
            "xgb:tf": [87.74, 95.43, 82.25, 78.98, 93.24],
            "xgb:tfidf": [87.92, 94.92, 83.00, 78.88, 93.43],
            "svm:tf": [92.29, 95.70, 83.00],
            "svm:tfidf": [95.71, 97.25, 87.75],
            "bert:text": [92.89, 95.84, 86.75, 92.59, 99.25],
            "ulmfit:lm": [94.29, 95.75, 78.75, 95.01, 99.15],
            "WEC": [97.07, 97.80, 90.50, 92.71, 97.92],
        },
    ),
    "macro_f1": _scores(
        WEC_SETS,
        {
            "rf:tf": [90.85, 79.96, 86.72, 87.40, 96.35],
            "nb:tf": [94.65, 91.60, 87.47, 87.58, 95.04],
            "lr:tf": [93.42, 90.42, 84.47, 88.52, 97.22],
            "rf:tfidf": [91.05, 84.13, 86.99, 87.25, 96.38],
            "nb:tfidf": [95.18, 68.46, 86.44, 87.72, 94.52],
            "lr:tfidf": [94.86, 86.64, 87.73, 89.61, 97.18],
            "xgb:tf": [87.13, 90.33, 82.24, 78.98, 93.20],
            "xgb:tfidf": [87.32, 89.60, 83.00, 78.88, 93.34],
            "svm:tf": [91.35, 89.50, 82.94],
            "svm:tfidf": [95.08, 93.86, 87.73],
            "bert:text": [91.93, 92.66, 86.74, 92.30, 99.20],
            "ulmfit:lm": [93.32, 89.39, 78.63, 94.99, 99.15],
            "WEC": [95.50, 94.28, 90.49, 92.70, 97.90],
        },
    ),
}
# Table IV: the weights on newsgroups4. The paper numbers the classes without naming them.
TABLE_IV = {
    "rf:tf": [0.0426, 0.5399, 0.5987, 0.0968],
    "nb:tf": [0.3942, 0.3242, 0.9998, 0.2307],
    "lr:tf": [0.2262, 0.7502, 0.0297, 0.1283],
    "rf:tfidf": [0.0255, 0.6907, 0.2336, 0.0523],
    "nb:tfidf": [0.3255, 0.4403, 0.5811, 0.1237],
    "lr:tfidf": [0.2328, 0.3623, 0.6504, 0.1351],
    "bert:text": [0.9998, 0.2307, 0.3623, 0.1351],
    "ulmfit:lm": [0.4442, 0.8876, 0.7106, 0.9463],
}

BAGGING_SETS = ["ohscal", "fbis", "la1", "la2"]
SETS = {"wec": WEC_SETS, "bagging-rs": BAGGING_SETS}
SIZES = (10, 20, 50, 100, 200, 500, 1000, 2000)
RATES = (0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
FIGURE_RATE = 0.7
# Tables 1 and 2. With one label a text, micro F1 is accuracy.
TABLES_1_AND_2 = {
    "accuracy": _scores(
        BAGGING_SETS,
        {
            "bagging_rs:words": [78.45, 85.19, 90.33, 90.95],
            "svm:words": [77.29, 84.55, 89.38, 89.69],
            "bagging:words": [77.78, 84.67, 89.85, 90.28],
            "subspace:words": [76.89, 84.08, 89.87, 90.62],
            "boosting:words": [75.63, 84.52, 89.38, 89.69],
            "tree:words": [71.97, 74.11, 77.72, 78.78],
            "nb:words": [64.33, 73.60, 85.09, 85.93],
            "knn:words": [62.20, 74.87, 77.33, 79.34],
        },
    ),
    "macro_f1": _scores(
        BAGGING_SETS,
        {
            "bagging_rs:words": [77.42, 81.09, 88.45, 89.32],
            "svm:words": [76.27, 80.89, 87.59, 88.11],
            "bagging:words": [76.79, 80.84, 88.10, 88.72],
            "subspace:words": [75.82, 79.96, 88.16, 89.07],
            "boosting:words": [74.53, 80.86, 87.59, 88.11],
            "tree:words": [70.66, 65.44, 74.80, 75.84],
            "nb:words": [62.92, 66.66, 81.93, 82.62],
            "knn:words": [61.03, 64.27, 74.52, 76.66],
        },
    ),
}
METHODS = tuple(TABLES_1_AND_2["accuracy"]["fbis"])
