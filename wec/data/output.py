"""What a writer is given: the shape of the whole output, then its rows in batches."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

Batch = list[dict[str, Any]]


@dataclass
class Layout:
    columns: list[str] = field(default_factory=list)
    row_count: int = 0  # 0 where it is not known in advance
    value_types: dict[str, set[type]] = field(default_factory=lambda: defaultdict(set))
    arrow_types: dict[str, Any] = field(default_factory=dict)  # of columns read from Parquet
    escape_formulas: bool = True

    def observe(self, column: str, values: list[Any]) -> None:
        kinds = set(map(type, values)) - {type(None)}
        # Past 2**53 a whole number is safe neither as a float nor, at length, as an int64.
        if int in kinds and any(type(value) is int and abs(value) > 2**53 for value in values):
            kinds.add(str)
        self.value_types[column] |= kinds
