"""Checks the lists, arrays and pandas objects that the estimator is given."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, issparse

from wec.data import limits, term_counts
from wec.data.labels import check_not_continuous
from wec.data.times import parse_times
from wec.data.values import as_text
from wec.errors import InputError


def as_texts(texts: ArrayLike) -> list[str]:
    """A missing text is an empty one. A sparse matrix holds term counts."""
    if issparse(texts):
        return _spelled(csr_array(texts).sorted_indices())
    values = _column(texts, "texts")
    if not all(isinstance(value, str) for value in values):
        for place, value in enumerate(values):
            if not (_is_missing(value) or isinstance(value, str | int | float | np.number)):
                raise InputError(f"Text {place} is a {type(value).__name__}, not a string.")
        values = ["" if _is_missing(value) else as_text(value) for value in values]
    if max(map(len, values), default=0) > limits.MAX_TEXT_CHARACTERS:
        raise InputError(f"A text is past the limit of {limits.MAX_TEXT_CHARACTERS:,} characters.")
    return values


def _spelled(counts: csr_array) -> list[str]:
    texts = []
    for row, (start, end) in enumerate(pairwise(counts.indptr.tolist())):
        # The first column is term 1, as in CLUTO's and svmlight's files.
        terms = map(term_counts.numbered_term, (counts.indices[start:end] + 1).tolist())
        try:
            texts.append(
                term_counts.spell(zip(terms, counts.data[start:end].tolist(), strict=True))
            )
        except ValueError as error:
            raise InputError(f"Row {row} of the matrix {error}.") from None
    return texts


def as_labels(labels: ArrayLike, rows: int) -> tuple[list[Any], str]:
    """The labels as plain Python values, and the NumPy type in which to give them back."""
    values = [v.item() if isinstance(v, np.generic) else v for v in _column(labels, "labels", rows)]
    if any(map(_is_missing, values)):
        place = list(map(_is_missing, values)).index(True)
        raise InputError(f"Label {place} is missing. Leave out the rows without a label.")
    kinds = {str if isinstance(value, str) else type(value) for value in values}
    if len(kinds) > 1 or not kinds <= {str, int, float, bool}:
        found = " and ".join(sorted(kind.__name__ for kind in kinds))
        raise InputError(f"The labels are {found}. Use one of str, int, float and bool.")
    check_not_continuous(values)
    if len(set(values)) > limits.MAX_CLASSES:
        raise InputError(f"The labels are past the limit of {limits.MAX_CLASSES:,} classes.")
    return values, "object" if kinds == {str} else np.asarray(labels).dtype.name


def as_groups(groups: ArrayLike, rows: int) -> list[Any]:
    """A row without a group stands alone."""
    return [object() if _is_missing(group) else group for group in _column(groups, "groups", rows)]


def as_times(times: ArrayLike, rows: int) -> list[float]:
    written = ["" if _is_missing(time) else as_text(time) for time in _column(times, "times", rows)]
    return parse_times(written, lambda place: f"Row {place}")


def as_weights(weights: ArrayLike, rows: int) -> list[float]:
    values = _column(weights, "weights", rows)
    for place, value in enumerate(values):
        if not (isinstance(value, int | float | np.number) and 0 <= value < np.inf):
            raise InputError(f"Weight {place} is {value!r}. Give a number of 0 or more.")
    if rows and not any(values):
        raise InputError("Every weight is zero. Give some rows a weight above 0.")
    return list(map(float, values))


def _column(values: Any, name: str, rows: int | None = None) -> list[Any]:
    shape = getattr(values, "shape", None)
    if shape is not None and shape[1:] == (1,):
        values = np.asarray(values)[:, 0]
    elif isinstance(values, str | bytes | dict | set) or not np.iterable(values):
        raise InputError(f"The {name} are a {type(values).__name__}. Give a list of them.")
    elif shape is not None and len(shape) != 1:
        raise InputError(f"The {name} have the shape {shape}. Give one column.")
    column = values.tolist() if hasattr(values, "tolist") else list(values)
    if rows is not None and len(column) != rows:
        raise InputError(f"There are {rows:,} texts but {len(column):,} {name}.")
    return column


def _is_missing(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value))
    return value is None or type(value).__name__ in ("NAType", "NaTType")
