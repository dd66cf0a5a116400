"""The decision rule: from probabilities to labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wec.errors import InputError
from wec.prediction.abstention import Cutoff
from wec.prediction.confidence import rounded

NOTE_COLUMN = "prediction_note"
UNSURE = "low confidence"

type Predictions = dict[str, list[Any]]  # columns by name, one entry a text


@dataclass(frozen=True)
class DecisionRule:
    """By default, each text gets its likeliest class."""

    cutoff: Cutoff | None = None  # with one, a text that is unsure or has a note gets no label
    top_k: int = 1

    def __post_init__(self) -> None:
        if self.top_k < 1:
            raise InputError(f"The number of classes to give is {self.top_k}. Ask for 1 or more.")

    def decide(
        self, probabilities: np.ndarray, classes: Sequence[Any], notes: Sequence[str | None]
    ) -> Predictions:
        """`prediction`, `confidence`, then `prediction_2` and so on, and `prediction_note`.

        `probabilities` is texts x classes. `notes` say what is odd about each text, if anything.
        """
        table = self._ranked(probabilities, classes)
        if self.cutoff:
            notes = [
                note or (UNSURE if confidence < self.cutoff.threshold else None)
                for note, confidence in zip(notes, table["confidence"], strict=True)
            ]
            guesses = table.pop("prediction")
            kept = [None if note else guess for note, guess in zip(notes, guesses, strict=True)]
            first = {"prediction": kept, "confidence": table.pop("confidence")}
            if self.top_k > 1:  # runners-up would mislead without the guess that was held back
                first["prediction_1"] = guesses
            table = first | table
        return table | {NOTE_COLUMN: list(notes)}

    def _ranked(self, probabilities: np.ndarray, classes: Sequence[Any]) -> Predictions:
        left, rows = probabilities.copy(), np.arange(len(probabilities))
        table: Predictions = {}
        for rank in range(1, min(self.top_k, len(classes)) + 1):
            best = left.argmax(axis=1)
            suffix = f"_{rank}" if rank > 1 else ""
            table[f"prediction{suffix}"] = [classes[number] for number in best.tolist()]
            table[f"confidence{suffix}"] = rounded(left[rows, best]).tolist()
            left[rows, best] = -1
        return table


LIKELIEST = DecisionRule()
