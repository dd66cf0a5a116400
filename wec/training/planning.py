"""Decides a run's members and the pretrained models they start from, and tells the user."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from wec.deep.language import is_english
from wec.deep.part import DeepPart, Pretrained
from wec.ensemble.members import Member
from wec.errors import InputError
from wec.features.registry import BAGS_OF_WORDS
from wec.settings.method import Settings
from wec.settings.presets import PRESETS

_SAMPLE = 2000  # texts that are enough to tell a language or a share


def plan_members(
    settings: Settings, texts: Sequence[str] = (), are_counts: bool = False
) -> tuple[list[Member], list[str]]:
    """The members, each with the exact model that it starts from, and notes on that choice."""
    options = {name: dict(own) for name, own in settings.options.items()}
    members = [Member.named(name, options) for name in settings.members]
    if are_counts:
        return _for_counts(members, settings)
    parts = {name: part for member in members for name, part in deep_parts(member)}
    foreign = bool(parts) and not is_english(spread_sample(texts))
    notes = []
    for name, part in parts.items():
        own = options.setdefault(name, {})
        if foreign and isinstance(part, Pretrained) and part.multilingual and "model" not in own:
            notes.append(
                f"The texts do not look English, so {name} uses the multilingual "
                f"{part.multilingual}. Its option `model` overrides this."
            )
            part = part.model_copy(update={"model": part.multilingual, "revision": None})
        own |= part.pin()
    return [Member.named(name, options) for name in settings.members], notes


def _for_counts(members: list[Member], settings: Settings) -> tuple[list[Member], list[str]]:
    unfit = [member for member in members if member.representation not in BAGS_OF_WORDS]
    if not unfit:
        return members, []
    if settings.members != PRESETS[settings.preset]["members"]:
        raise InputError(
            f"{unfit[0]} needs raw text, and these rows are term counts. "
            f"Give members on {', '.join(BAGS_OF_WORDS)}."
        )
    names = (f"{m.learner}:words" if m in unfit else str(m) for m in members if not m.is_deep)
    kept = [Member.named(name, settings.options) for name in dict.fromkeys(names)]
    return kept, [f"The rows are term counts, so the members are {', '.join(map(str, kept))}."]


def deep_parts(member: Member) -> Iterator[tuple[str, DeepPart]]:
    if member.is_deep:
        yield from ((n, part) for n, part in member.parts.items() if isinstance(part, DeepPart))


def long_text_notes(member: Member, texts: Sequence[str]) -> list[str]:
    """Count the texts that are too long for a member to read at once."""
    notes = []
    for name, part in deep_parts(member):
        share, treatment = part.long_texts(spread_sample(texts))
        if share:
            notes.append(f"{max(share, 0.001):.1%} of the texts exceed {name}'s {treatment}.")
    return notes


def fold_count(member: Member, settings: Settings) -> int:
    """A costly member may use fewer folds than the run."""
    own: Mapping[str, Any] = vars(member.parts[member.learner]) if member.is_deep else {}
    return min(own.get("folds") or settings.folds, settings.folds)


def spread_sample(texts: Sequence[str]) -> list[str]:
    rows = np.linspace(0, len(texts) - 1, min(len(texts), _SAMPLE)).round().astype(int)
    return [texts[row] for row in rows]
