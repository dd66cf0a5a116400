"""A sparse matrix as plain arrays."""

import numpy as np
from scipy.sparse import csr_array

from wec.store.bundle import Arrays

PARTS = ("data", "indices", "indptr")

Parts = tuple[np.ndarray, np.ndarray, np.ndarray]  # values, columns, row starts


def parts(matrix: csr_array) -> Parts:
    """What a kernel takes in place of the matrix."""
    return matrix.data, matrix.indices, matrix.indptr


def matrix_arrays(matrix: csr_array) -> Arrays:
    return {name: getattr(matrix, name) for name in PARTS} | {"shape": np.array(matrix.shape)}


def matrix_of(arrays: Arrays) -> csr_array:
    return csr_array(tuple(arrays[name] for name in PARTS), tuple(arrays["shape"]))
