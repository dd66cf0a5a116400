"""Test texts that were trained on, and so flatter the score."""

from collections.abc import Sequence

from wec.data.folds import duplicate_key


def overlap_notes(training: Sequence[str], test: Sequence[str]) -> list[str]:
    exact, keys = set(training), set(map(duplicate_key, training))
    same = sum(text in exact for text in test)
    near = sum(duplicate_key(text) in keys for text in test) - same
    more = f", and {near:,} more apart from case, spacing and digits" if near else ""
    return [f"{same:,} of the {len(test):,} test texts also occur in training{more}."]
