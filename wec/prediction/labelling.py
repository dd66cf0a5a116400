"""Predictions as users get them: with runners-up, a note on odd texts, and abstention."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from wec.data.options import Reading
from wec.errors import InputError
from wec.model.model import Model
from wec.prediction.abstention import Coverage, Cutoff
from wec.prediction.confidence import rounded
from wec.prediction.rows import NOTE_COLUMN, label_rows
from wec.prediction.vocabulary import Vocabulary

UNSURE = "low confidence"

Predictions = dict[str, list[Any]]


class Labeller:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.vocabulary = Vocabulary(model)

    def cutoff(self, min_precision: float | None) -> Cutoff | None:
        return None if min_precision is None else self._coverage.require(min_precision)

    def label(
        self,
        texts: Sequence[str],
        cutoff: Cutoff | None = None,
        top_k: int = 1,
        threads: int | None = None,
    ) -> Predictions:
        """`prediction`, `confidence`, `prediction_note`, and `prediction_2` and so on."""
        table = self._ranked(texts, top_k, threads)
        notes = self.vocabulary.notes(texts)
        if cutoff:
            notes = [
                note or (UNSURE if confidence < cutoff.threshold else None)
                for note, confidence in zip(notes, table["confidence"], strict=True)
            ]
            guesses = table["prediction"]
            kept = [None if note else guess for note, guess in zip(notes, guesses, strict=True)]
            first = {"prediction": kept, "confidence": table.pop("confidence")}
            if top_k > 1:  # runners-up would mislead without the guess that was held back
                first["prediction_1"] = guesses
            table = first | table | first
        return table | {NOTE_COLUMN: notes}

    def label_files(
        self,
        sources: Sequence[str],
        output: str | None,
        reading: Reading,
        cutoff: Cutoff | None = None,
        top_k: int = 1,
        **options: Any,
    ) -> list[str]:
        """Stream files through `label_rows`, which takes the options. Returns its notes."""
        if cutoff:
            predict = partial(self.label, cutoff=cutoff, top_k=top_k)
            options["examples"] = {"prediction": self.model.classes[0]}
        else:  # the notes then get a column only if some text needs one
            predict = partial(self._ranked, top_k=top_k)
            options["remarks"] = self.vocabulary.notes
        return label_rows(sources, output, predict, reading, self.model.columns, **options)

    def _ranked(self, texts: Sequence[str], top_k: int, threads: int | None = None) -> Predictions:
        if top_k < 1:
            raise InputError(f"The number of classes to give is {top_k}. Ask for 1 or more.")
        classes = self.model.classes
        probabilities = self.model.probabilities(texts, threads)
        rows = np.arange(len(texts))
        table: Predictions = {}
        for rank in range(1, min(top_k, len(classes)) + 1):
            best = probabilities.argmax(axis=1)
            suffix = f"_{rank}" if rank > 1 else ""
            table[f"prediction{suffix}"] = [classes[number] for number in best.tolist()]
            table[f"confidence{suffix}"] = rounded(probabilities[rows, best]).tolist()
            probabilities[rows, best] = -1
        return table

    @cached_property
    def _coverage(self) -> Coverage:
        return Coverage(self.model.training["scores"])
