"""The adapter to Numba's low-level API. Nothing here is cached, so a change in that API shows."""

import numba
import numpy as np

from wec.learners.lanes import add, aligned_zeros, broadcast, load, multiply, prefetch, store


def test_each_operation_agrees_with_numpy():
    @numba.njit
    def triple_and_add(rows, lanes):
        prefetch(rows, 100)
        tripled = multiply(broadcast(np.float32(3), lanes), load(rows, 0, lanes))
        store(rows, 2, add(tripled, load(rows, 1, lanes)))

    rows = aligned_zeros(3, 8)
    rows[:2] = np.arange(16).reshape(2, 8)
    triple_and_add(rows, (0,) * 8)
    assert np.array_equal(rows[2], 3 * rows[0] + rows[1])
    assert rows.ctypes.data % 64 == 0
