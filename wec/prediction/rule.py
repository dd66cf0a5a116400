"""The decision rule: from probabilities to labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wec.data.values import listed, quoted
from wec.errors import InputError
from wec.model.familiarity import UNFAMILIAR_BELOW
from wec.prediction.abstention import NEVER, Cutoff
from wec.prediction.confidence import rounded
from wec.prediction.recall import choose, ranked
from wec.prediction.vocabulary import EMPTY

NOTE_COLUMN = "prediction_note"
FAMILIARITY_COLUMN = "familiarity"
PROBABILITY_PREFIX = "probability_"
UNFAMILIAR = "unfamiliar"
UNSURE = "low confidence"
FOR_RECALL = "given for recall"

type Predictions = dict[str, list[Any]]  # columns by name, one entry a text


@dataclass(frozen=True, eq=False)
class DecisionRule:
    """By default, each text gets its likeliest class."""

    cutoff: Cutoff | None = None  # what the promises did to the held-out rows
    abstains: bool = False  # whether a text below the cutoff, or with a note, gets no label
    floors: np.ndarray | None = None  # by class, the probability from which it is always given
    min_confidence: float = 0.0
    min_precision: float = 0.0  # what was promised for all labelled rows together
    top_k: int = 1
    scores: bool = False  # whether to add the familiarity and every class's probability

    def __post_init__(self) -> None:
        if self.top_k < 1:
            raise InputError(f"The number of classes to give is {self.top_k}. Ask for 1 or more.")

    def describe(self, names: Sequence[str]) -> list[str]:
        """What to expect of the rule, going by the held-out rows."""
        if not (cutoff := self.cutoff):
            return []
        needed = [max(own, self.min_confidence) for own in cutoff.thresholds]
        varies = len(set(needed)) > 1 or self.floors is not None
        where = "" if varies else f", at a confidence of {needed[0]:.4f} or more"
        lines = [
            f"Expected coverage: {cutoff.coverage:.1%}{where}. "
            f"Held-out precision: {cutoff.precision:.2%}."
        ]
        floors = np.full(len(names), np.inf) if self.floors is None else self.floors
        for number in np.flatnonzero(np.isfinite(floors)).tolist():
            right = cutoff.right[number]
            lines.append(
                f"{quoted(names[number])} is given from a probability of {floors[number]:.4f}. Its "
                f"held-out recall is {right / cutoff.sizes[number]:.1%}, and its precision is "
                f"{right / cutoff.labelled[number]:.1%}."
            )
        pairs = zip(cutoff.right, cutoff.labelled, strict=True)
        if short := sum(right < self.min_precision * rows for right, rows in pairs):
            lines.append(
                f"The minimum is for all labelled rows together. Classes below it: {short:,}. "
                "For a promise on each class, use --min-class-precision."
            )
        by_class = zip(names, needed, floors, strict=True)
        if never := [name for name, own, floor in by_class if min(own, floor) >= NEVER]:
            lines.append(
                f"Never given, as the held-out rows do not prove their precision: {listed(never)} "
                f"({len(never):,} of {len(names):,} classes)."
            )
        return lines

    @property
    def gives_likeliest(self) -> bool:
        return not (self.cutoff or self.min_confidence)

    def decide(
        self,
        probabilities: np.ndarray,
        classes: Sequence[Any],
        notes: Sequence[str | None],
        familiarity: np.ndarray | None = None,
    ) -> Predictions:
        """`prediction`, `confidence`, `prediction_2` and so on, any scores, and `prediction_note`.

        `probabilities` is texts x classes. `notes` say what is odd about each text, if anything.
        """
        if familiarity is not None:
            notes = _with_note(notes, familiarity < UNFAMILIAR_BELOW, UNFAMILIAR)
        chosen = likeliest = probabilities.argmax(axis=1)
        is_forced = np.zeros(len(chosen), bool)
        if self.floors is not None:
            floored, _, is_forced = choose(*ranked(probabilities), self.floors)
            is_forced &= np.array([note != EMPTY for note in notes], bool)
            chosen = np.where(is_forced, floored, likeliest)
            notes = _with_note(notes, chosen != likeliest, FOR_RECALL)
        table = self._in_order(probabilities, chosen, classes)

        if self.abstains or self.min_confidence:
            confidence = np.array(table["confidence"])
            is_held = confidence < self.min_confidence
            if self.abstains and self.cutoff:
                is_held |= confidence < np.array(self.cutoff.thresholds)[chosen]
                is_held |= np.array([note is not None for note in notes], bool)
            is_held &= ~is_forced
            notes = _with_note(notes, is_held, UNSURE)
            guesses = table.pop("prediction")
            kept = [None if held else own for own, held in zip(guesses, is_held, strict=True)]
            first = {"prediction": kept, "confidence": table.pop("confidence")}
            if self.top_k > 1:  # runners-up would mislead without the guess that was held back
                first["prediction_1"] = guesses
            table = first | table
        if self.scores:
            if familiarity is not None:  # rounded down, so that an unfamiliar text stays below
                table[FAMILIARITY_COLUMN] = (np.floor(familiarity * 1e6) / 1e6).tolist()
            names = [f"{PROBABILITY_PREFIX}{label}" for label in classes]
            table |= zip(names, rounded(probabilities).T.tolist(), strict=True)
        return table | {NOTE_COLUMN: list(notes)}

    def _in_order(
        self, probabilities: np.ndarray, chosen: np.ndarray, classes: Sequence[Any]
    ) -> Predictions:
        """The chosen class, and then the likeliest of the others."""
        left, rows = probabilities.copy(), np.arange(len(probabilities))
        table: Predictions = {}
        for rank in range(1, min(self.top_k, len(classes)) + 1):
            best, suffix = (left.argmax(axis=1), f"_{rank}") if rank > 1 else (chosen, "")
            table[f"prediction{suffix}"] = [classes[number] for number in best.tolist()]
            table[f"confidence{suffix}"] = rounded(left[rows, best]).tolist()
            left[rows, best] = -1
        return table


def _with_note(notes: Sequence[str | None], where: np.ndarray, new: str) -> list[str | None]:
    pairs = zip(notes, where.tolist(), strict=True)
    return [note or (new if applies else None) for note, applies in pairs]


LIKELIEST = DecisionRule()
