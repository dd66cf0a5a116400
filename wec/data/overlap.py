"""Test texts that were trained on, and so flatter the score."""

from collections.abc import Sequence

from wec.data.folds import gist


def overlap_notes(training: Sequence[str], test: Sequence[str]) -> list[str]:
    exact, gists = set(training), set(map(gist, training))
    same = sum(text in exact for text in test)
    near = sum(gist(text) in gists for text in test) - same
    more = f", and {near:,} more apart from case, spacing and digits" if near else ""
    return [f"{same:,} of the {len(test):,} test texts also occur in training{more}."]
