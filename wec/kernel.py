"""How hot loops are compiled."""

import numba

# Without the GIL, so that threads scale. Cached, so that each machine compiles once.
kernel = numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract", "nsz"})
