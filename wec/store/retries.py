"""Waits out a passing fault of the network or of object storage."""

import errno
import time
from collections.abc import Callable

_DELAYS = (1, 2, 4, 8, 16)  # seconds
# s3fs reports a server's own errors, such as 500 and 503, under these numbers.
_SERVER_FAULTS = {errno.EBUSY, errno.EIO, getattr(errno, "EREMOTEIO", errno.EIO)}


def with_retries[Result](attempt: Callable[[], Result]) -> Result:
    for delay in _DELAYS:
        try:
            return attempt()
        except OSError as error:
            is_network = isinstance(error, ConnectionError | TimeoutError)
            if not is_network and error.errno not in _SERVER_FAULTS:
                raise
        time.sleep(delay)
    return attempt()
