"""Hashed n-grams of a large corpus, in shards that spread over the workers.

tally (each shard) -> choose the columns -> weigh (each shard) -> list the shards
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from flows.runtime.runner import Job, Runner
from tasks.features import choose_ngrams, list_shards, tally_shard, weigh_shard

SHARD_CHARACTERS = 2**24


def shard_rows(texts: Sequence[str]) -> list[tuple[int, int]]:
    """The first and the past-last row of shards of like size."""
    ends = np.fromiter(map(len, texts), np.int64, len(texts)).cumsum()
    count = -(-int(ends[-1]) // SHARD_CHARACTERS)
    cuts = np.searchsorted(ends, np.linspace(0, ends[-1], count + 1)[1:-1])
    return list(pairwise(sorted({0, *cuts.tolist(), len(texts)})))


def start_sharded(
    runner: Runner, shards: list[tuple[int, int]], inputs: dict[str, Any]
) -> tuple[Job, Job, list[Job]]:
    """From the inputs of `features`, the jobs of the fitted arrays and of the matrix, and all."""
    start, name = runner.start, inputs["representation"]
    own = {key: value for key, value in inputs.items() if key != "options"}
    tallies = [
        start(tally_shard, f"tally {name} shard {number}", rows=rows, **own)
        for number, rows in enumerate(shards, 1)
    ]
    size = shards[-1][1]
    chosen = start(choose_ngrams, f"choose {name}", tallies=tallies, rows=size, representation=name)
    parts = [
        start(weigh_shard, f"weigh {name} shard {number}", rows=rows, chosen=chosen, **own)
        for number, rows in enumerate(shards, 1)
    ]
    matrix = start(list_shards, f"features {name}", shards=parts, chosen=chosen)
    return chosen, matrix, [*tallies, chosen, *parts, matrix]
