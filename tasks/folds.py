"""A corpus -> its labels and folds."""

import numpy as np

from tasks.step import step
from wec.data.folds import Folds, make_folds
from wec.store.bundle import Bundle
from wec.store.store import Store


@step()
def folds(store: Store, corpus: str, count: int, seed: int) -> Bundle:
    """Decide which rows are held out together."""
    bundle = store.read(corpus)
    info, labels = bundle.info, bundle.arrays["labels"]
    made = make_folds(info["texts"], labels, count, seed, info["groups"], info["times"])
    return Bundle({"by_time": made.by_time}, {"of_row": made.of_row, "labels": labels})


def read_folds(store: Store, address: str) -> tuple[Folds, np.ndarray]:
    """The folds, and the labels, which spares each fit from reading the texts."""
    bundle = store.read(address)
    return Folds(bundle.arrays["of_row"], bundle.info["by_time"]), bundle.arrays["labels"]
