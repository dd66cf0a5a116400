"""SetFit and AutoGluon behind the interface of contenders.py.

They need `pip install setfit autogluon.tabular[lightgbm,catboost]`.
"""

import tempfile
import time
from collections.abc import Callable, Sequence

Trained = tuple[Callable[[list[str]], Sequence[str]], float]  # a predictor, and its seconds


def setfit(texts: list[str], labels: list[str], seed: int) -> Trained:
    """MiniLM-L6, with one iteration of pairs. Its download is not counted against it."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    classes = sorted(set(labels))
    rows = Dataset.from_dict({"text": texts, "label": [classes.index(each) for each in labels]})
    model = SetFitModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    with tempfile.TemporaryDirectory() as folder:
        arguments = TrainingArguments(
            folder,
            num_iterations=1,
            seed=seed,
            save_strategy="no",
            report_to="none",
            show_progress_bar=False,
        )
        began = time.perf_counter()
        Trainer(model=model, args=arguments, train_dataset=rows).train()
        seconds = time.perf_counter() - began
    return lambda texts: [classes[int(number)] for number in model.predict(texts)], seconds


def autogluon(texts: list[str], labels: list[str], seed: int) -> Trained:
    """The tabular predictor with its defaults, which turn a text column into n-gram counts."""
    import pandas as pd
    from autogluon.tabular import TabularPredictor

    rows = pd.DataFrame({"text": texts, "label": labels}).sample(frac=1, random_state=seed)
    folder = tempfile.TemporaryDirectory()
    began = time.perf_counter()
    model = TabularPredictor("label", path=folder.name, verbosity=0).fit(rows)
    seconds = time.perf_counter() - began

    # It reads its models from the folder, which lasts for as long as this function holds it.
    def predict(texts: list[str], folder: object = folder) -> list[str]:
        return list(model.predict(pd.DataFrame({"text": texts})))

    return predict, seconds
