"""Scores the ensemble on training rows that neither its members nor its weights were fitted on."""

from collections.abc import Sequence

import numpy as np

from wec.ensemble.options import Search
from wec.ensemble.search import search
from wec.ensemble.support import SupportMatrix
from wec.evaluation import Scores, decisions, summarise
from wec.metrics import Counts

_CHUNK = 4096


def validate(
    support: SupportMatrix,
    by_time: bool,
    settings: Search,
    seed: int,
    members: Sequence[str],
    classes: Sequence[str],
) -> Scores:
    """Search on half of the folds and score the rest: both ways, or by time only forwards."""
    later = support.folds >= (support.folds.max() + 1) // 2
    counts = []
    for scored in [later] if by_time else [later, ~later]:
        combiner, _ = search(support.take(np.flatnonzero(~scored)), settings, seed)
        rows = np.flatnonzero(scored)
        for chunk in np.split(rows, range(_CHUNK, len(rows), _CHUNK)):
            decided = decisions(combiner, support.logits[chunk])
            counts.append(Counts.of(support.labels[chunk], decided, len(classes)))
    return summarise(sum(counts[1:], counts[0]), members, classes)
