"""The validated, labelled texts that training starts from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from wec.data.normalising import plain
from wec.target.target import Target


@dataclass(frozen=True)
class Columns:
    """The columns that a model was trained on, named as in the user's file."""

    text: tuple[str, ...]
    label: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", tuple(self.text))  # JSON gives a list


@dataclass(frozen=True)
class Corpus:
    """Each list has one entry for each row. The fields from `columns` on describe the whole."""

    texts: list[str]
    target: Target
    groups: list[Any] | None = None
    times: list[float] | None = None  # larger is newer
    files: list[str] = field(default_factory=list, compare=False)  # where each row came from
    numbers: list[int] = field(default_factory=list, compare=False)  # and its row there
    columns: Columns | None = None
    notes: list[str] = field(default_factory=list)  # what the reader chose, merged or left out
    are_counts: bool = False  # whether the texts spell term counts
    weights: list[float] | None = None  # above 0

    @property
    def labels(self) -> list[str]:
        return self.target.names

    @property
    def size(self) -> int:
        """In characters."""
        return sum(map(len, self.texts))

    def take(self, rows: Sequence[int]) -> Corpus:
        by_row = ("texts", "groups", "times", "weights", "files", "numbers")
        lists = {name: values for name in by_row if (values := getattr(self, name))}
        taken: dict[str, Any] = {name: [own[row] for row in rows] for name, own in lists.items()}
        return replace(self, target=self.target.take(rows), **taken)

    def in_fixed_order(self) -> Corpus:
        """Sorted by content, so that the order of a file's rows does not change the model."""
        labels = self.target.labels.tolist()
        weights = self.weights or [1.0] * len(labels)
        keys = list(zip(map(plain, self.texts), self.texts, labels, weights, strict=True))
        return self.take(sorted(range(len(keys)), key=keys.__getitem__))
