"""What a representation must do."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from wec.store.bundle import Arrays

# A sparse `csr_array`, an encoder's dense array, or `Texts`. `features[rows]` selects from each.
Features = Any
Transform = Callable[[Sequence[str]], Features]


class Representation(Protocol):
    """Turns texts into float32 rows. It never sees labels, so one fit serves every fold."""

    def fit(self, texts: Sequence[str]) -> tuple[Arrays, Features]:
        """Return what was learned, and the matrix of these texts."""

    def load(self, arrays: Arrays) -> Transform:
        """Return a function from new texts to their matrix."""
