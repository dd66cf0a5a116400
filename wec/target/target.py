"""Labels as class numbers."""

from collections.abc import Sequence

import numpy as np

from wec.errors import InputError


def number_labels[Label](labels: Sequence[Label]) -> tuple[list[Label], np.ndarray]:
    """Return the classes, and each row's number among them.

    Classes go by name, so that 10 in Python and "10" in a file train the same model.
    """
    classes = sorted(set(labels), key=str)
    if len(classes) < 2:
        found = f"Every row has the label {classes[0]!r}" if classes else "There are no rows"
        raise InputError(f"{found}. Training needs at least two classes.")
    number_of = {label: number for number, label in enumerate(classes)}
    return classes, np.array([number_of[label] for label in labels], np.int64)
