"""The validated, labelled texts that training starts from."""

from dataclasses import dataclass, field, replace
from typing import Any

from wec.data.normalising import plain


@dataclass(frozen=True)
class Columns:
    """The columns that a model was trained on, named as in the user's file."""

    text: tuple[str, ...]
    label: str

    @classmethod
    def from_json(cls, fields: dict[str, Any] | None) -> Columns | None:
        return None if fields is None else cls(tuple(fields["text"]), fields["label"])


@dataclass(frozen=True)
class Corpus:
    """Parallel lists, one entry a row. Only `notes` and `columns` describe the whole."""

    texts: list[str]
    labels: list[str]
    groups: list[str] | None = None
    times: list[float] | None = None  # larger is newer
    files: list[str] = field(default_factory=list, compare=False)  # where each row came from
    numbers: list[int] = field(default_factory=list, compare=False)  # and its row there
    columns: Columns | None = None
    notes: list[str] = field(default_factory=list)  # what the reader chose, merged or left out

    def in_fixed_order(self) -> Corpus:
        """Sorted by content, so that the order of a file's rows has no say in the model."""
        keys = list(zip(map(plain, self.texts), self.texts, map(str, self.labels), strict=True))
        order = sorted(range(len(keys)), key=keys.__getitem__)
        by_row = ("texts", "labels", "groups", "times", "files", "numbers")
        lists = {name: values for name in by_row if (values := getattr(self, name))}
        moved: dict[str, Any] = {name: [lists[name][row] for row in order] for name in lists}
        return replace(self, **moved)
