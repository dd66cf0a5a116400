"""What a representation must do."""

from collections.abc import Callable, Sequence
from typing import Protocol

from scipy.sparse import csr_array

from wec.bundle import Arrays

Transform = Callable[[Sequence[str]], csr_array]


class Representation(Protocol):
    """Turns texts into float32 rows. It never sees labels, so one fit serves every fold."""

    def fit(self, texts: Sequence[str]) -> tuple[Arrays, csr_array]:
        """Return what was learned, and the matrix of these texts."""

    def load(self, arrays: Arrays) -> Transform:
        """Return a function from new texts to their matrix."""
