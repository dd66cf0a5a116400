"""Why a text got its label: each member's vote, and what changes when a word is left out."""

import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cache

import numpy as np

from wec.data.normalising import plain
from wec.errors import InputError
from wec.features.batch import Batch
from wec.features.units import cut
from wec.model.model import Model
from wec.prediction.confidence import rounded
from wec.prediction.labelling import Labeller
from wec.prediction.rule import NOTE_COLUMN
from wec.target.target import Label

MAX_CHARACTERS = 10_000  # words are sought in this much of a text
MAX_TRIALS = 128  # shortened texts in each of two rounds
_LEAST_EFFECT = 0.01


@dataclass(frozen=True)
class Vote:
    member: str
    vote: Label
    confidence: float  # in its own vote
    support: float  # for the ensemble's label
    weight: float  # its share of that label's weights


@dataclass(frozen=True)
class Word:
    word: str
    effect: float  # how much it adds to the log odds of the label
    spans: list[tuple[int, int]]  # where it stands in the text, in characters


@dataclass(frozen=True)
class Explanation:
    prediction: Label
    confidence: float
    note: str | None
    members: list[Vote]
    words_for: list[Word]
    words_against: list[Word]
    truncated: bool  # whether words were sought in the text's start alone


def explain(labeller: Labeller, text: str, top: int = 10) -> Explanation:
    """`top` is the most words to give on each side."""
    if top < 1:
        raise InputError(f"The number of words to give is {top}. Ask for 1 or more.")
    model = labeller.model
    answer = {name: values[0] for name, values in labeller.label([text]).items()}
    label = model.classes.index(answer["prediction"])
    (read,) = model.without_boilerplate([text])
    words = sorted(_effects(model, read[:MAX_CHARACTERS], label), key=lambda w: -abs(w.effect))
    if read != text:
        place = _places(read[:MAX_CHARACTERS], text[: 3 * MAX_CHARACTERS])
        words = [replace(w, spans=[place[at] for at in w.spans if at in place]) for w in words]
    return Explanation(
        answer["prediction"],
        answer["confidence"],
        answer[NOTE_COLUMN],
        _votes(model, text, label),
        [word for word in words if word.effect >= _LEAST_EFFECT][:top],
        [word for word in words if word.effect <= -_LEAST_EFFECT][:top],
        len(read) > MAX_CHARACTERS,
    )


def _places(part: str, text: str) -> dict[tuple[int, int], tuple[int, int]]:
    """From the spans of the words of a text without its boilerplate to their spans in the text."""
    own, whole = word_spans(part), word_spans(text)
    words = [part[a:b] for a, b in own], [plain(text[a:b]) for a, b in whole]
    blocks = SequenceMatcher(None, *words, autojunk=False).get_matching_blocks()
    return {own[a + step]: whole[b + step] for a, b, size in blocks for step in range(size)}


def _votes(model: Model, text: str, label: int) -> list[Vote]:
    supports = np.exp(model.map(lambda logits: model.combiner.log_supports(logits).T, [text])[0])
    weights = model.combiner.weights[:, label]
    shares = (weights / (weights.sum() or 1)).astype(float).round(4).tolist()
    votes = [model.classes[number] for number in supports.argmax(axis=1)]
    confidence, support = rounded(np.array([supports.max(axis=1), supports[:, label]])).tolist()
    return list(map(Vote, model.members, votes, confidence, support, shares, strict=False))


def _effects(model: Model, text: str, label: int) -> list[Word]:
    """Leave out each word wherever it stands. With many words, groups of them are tried first."""
    places: dict[str, list[tuple[int, int]]] = {}
    for start, end in word_spans(text):
        places.setdefault(text[start:end].casefold(), []).append((start, end))
    words = list(places.values())

    def effects(groups: Sequence[Sequence[list[tuple[int, int]]]]) -> np.ndarray:
        shortened = [without(text, [span for word in group for span in word]) for group in groups]
        given = model.combiner.probabilities, [text, *shortened]
        shares = model.map(*given, keep_boilerplate=True).clip(1e-300)
        odds = np.log(shares[:, label]) - np.log(np.delete(shares, label, axis=1).sum(axis=1))
        return odds[0] - odds[1:]

    if len(words) > 2 * MAX_TRIALS:
        size = -(-len(words) // MAX_TRIALS)
        groups = [words[start : start + size] for start in range(0, len(words), size)]
        strongest = np.argsort(-np.abs(effects(groups)))[: MAX_TRIALS // size]
        words = [word for place in strongest for word in groups[place]]
    found = effects([[word] for word in words]).round(3).tolist()
    return [
        Word(text[slice(*spans[0])], effect, spans)
        for spans, effect in zip(words, found, strict=True)
    ]


def word_spans(text: str) -> list[tuple[int, int]]:
    """The words as the models cut them: a sign, an emoji or an ideograph is one of its own."""
    spans: list[tuple[int, int]] = []
    is_open = False
    for at, character in enumerate(text):
        touches = bool(spans) and spans[-1][1] == at
        clings = unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf")
        if touches and (clings or (is_open and _joins(character))):
            spans[-1] = (spans[-1][0], at + 1)
        elif not (character.isspace() or clings):
            spans.append((at, at + 1))
            is_open = _joins(character)
    return spans


def without(text: str, spans: Collection[tuple[int, int]]) -> str:
    parts, kept_from = [], 0
    for start, end in sorted(spans):
        # A sign leaves a space, so that the words beside it stay apart.
        parts += [text[kept_from:start], "" if text[start].isalnum() else " "]
        kept_from = end
    return "".join([*parts, text[kept_from:]])


@cache
def _joins(character: str) -> bool:
    """Whether two of it make one word, which then stands between the text's two edges."""
    twice = Batch([character * 2]).code_points
    units, _ = cut(twice, characters=False, keep_case=True, stem=2, limit=2)
    return len(units) == 3
