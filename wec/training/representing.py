"""The steps that turn the texts into each representation's matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from wec.ensemble.members import Member
from wec.features.fitted import fit_features
from wec.features.ngrams import NGrams
from wec.features.protocol import Features
from wec.features.shards import choose_ngrams, stack_rows, tally_shard, weigh_shard
from wec.features.vectors import embed, fetch_encoder, gather, text_keys
from wec.store.bundle import Arrays
from wec.training.runner import Given, Runner, Step, View

SHARD_CHARACTERS = 2**24
ENCODER_SHARD_CHARACTERS = 2**18
_MOST_ENCODED = 2000  # about as many characters as an encoder reads of one text


@dataclass(frozen=True)
class FeatureSteps:
    arrays: Step[Arrays]  # what the model file keeps
    matrix: Step[Features]
    new_share: float = 1.0  # of the texts, for which no earlier run has done the work


def represent(
    runner: Runner, members: Sequence[Member], texts: Given[list[str]]
) -> dict[str, FeatureSteps]:
    """A representation sees no labels, so one fit of it serves every member and fold."""
    shards = [Given(texts.value[a:b], texts.source) for a, b in shard_rows(texts.value)]
    found = {}
    for name, member in {member.representation: member for member in members}.items():
        part = member.featuriser
        if member.reads_vectors:
            found[name] = _embedded(runner, name, part, texts)
        elif isinstance(part, NGrams) and len(shards) > 1:
            found[name] = _sharded(name, part, shards)
        else:
            step = Step(fit_features, f"features {name}", gpu=name == "lm", part=part, texts=texts)
            found[name] = FeatureSteps(step.part("arrays"), step.part("matrix"))
    return found


def shard_rows(texts: Sequence[str]) -> list[tuple[int, int]]:
    """The first and the past-last row of shards of like size."""
    ends = np.fromiter(map(len, texts), np.int64, len(texts)).cumsum()
    count = -(-int(ends[-1]) // SHARD_CHARACTERS)
    cuts = np.searchsorted(ends, np.linspace(0, ends[-1], count + 1)[1:-1])
    return list(pairwise(sorted({0, *cuts.tolist(), len(texts)})))


def _sharded(name: str, ngrams: NGrams, shards: list[Given[list[str]]]) -> FeatureSteps:
    """Tally each shard, choose the columns, and then weigh each shard."""
    tallies = [
        Step(tally_shard, f"tally {name} shard {number}", ngrams=ngrams, texts=shard)
        for number, shard in enumerate(shards, 1)
    ]
    rows = sum(len(shard.value) for shard in shards)
    chosen = Step(choose_ngrams, f"choose {name}", ngrams=ngrams, tallies=tallies, rows=rows)
    parts = [
        Step(weigh_shard, f"weigh {name} shard {number}", ngrams=ngrams, texts=shard, chosen=chosen)
        for number, shard in enumerate(shards, 1)
    ]
    matrix = View(stack_rows, f"features {name}", shards=parts, entries=chosen.part("entries"))
    return FeatureSteps(chosen.part("arrays"), matrix)


def _embedded(runner: Runner, name: str, part: Any, texts: Given[list[str]]) -> FeatureSteps:
    """Only the texts that no earlier shard holds are embedded, and each of them once."""
    encoder = Step(fetch_encoder, f"fetch {name}", gpu=True, name=name, part=part)
    shards = runner.shards(encoder)
    keys = text_keys(texts.value)
    distinct, rows = np.unique(keys, return_index=True)
    rows = rows[~np.isin(distinct, np.concatenate([keys[:0], *shards.values()]))]
    lengths = np.array([len(texts.value[row]) for row in rows.tolist()], np.int64)
    order = np.argsort(lengths, kind="stable")  # texts of like length make even batches
    sizes = np.minimum(lengths[order], _MOST_ENCODED).cumsum()
    cuts = np.flatnonzero(np.diff(sizes // ENCODER_SHARD_CHARACTERS)) + 1
    for number, own in enumerate(np.split(rows[order], cuts) if len(rows) else [], 1):
        given = Given([texts.value[row] for row in own.tolist()], texts.source)
        step = Step(embed, f"embed {name} shard {number}", gpu=True, encoder=encoder, texts=given)
        shards[step] = keys[own]
    if len(rows):
        runner.keep_shards(encoder, shards)
    needed = [shard for shard, own in shards.items() if np.isin(own, keys).any()]
    # The vectors do not depend on which shards they came in.
    matrix = Step(gather, f"features {name}", key=[encoder, texts], texts=texts, shards=needed)
    return FeatureSteps(encoder.part("arrays"), matrix, len(rows) / len(keys))
