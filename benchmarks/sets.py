"""The public text sets that the benchmarks read. docs/benchmarks.md says where they come from."""

import csv
import gzip
from dataclasses import dataclass
from pathlib import Path

NAMES = [
    "reuters8",
    "newsgroups4",
    "deception",
    "agnews",
    "dbpedia",
    "trec6",
    "mr",
    "banking77",
    "thucnews",
]


@dataclass(frozen=True)
class Split:
    texts: list[str]
    labels: list[str]
    test_texts: list[str]
    test_labels: list[str]


def splits(folder: Path, name: str) -> list[Split]:
    """One split, or for a set without a test file one for each value of its `fold` column."""
    if (whole := folder / name / "all.csv.gz").exists():
        rows = _rows(whole)
        return [
            _split([r for r in rows if r["fold"] != fold], [r for r in rows if r["fold"] == fold])
            for fold in sorted({row["fold"] for row in rows})
        ]
    return [_split(_rows(folder / name / "train.csv.gz"), _rows(folder / name / "test.csv.gz"))]


def _rows(path: Path) -> list[dict[str, str]]:
    csv.field_size_limit(2**30)
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _split(train: list[dict[str, str]], test: list[dict[str, str]]) -> Split:
    return Split(
        *([row[key] for row in rows] for rows in (train, test) for key in ("text", "label"))
    )
