"""The one place that retries an access to remote storage, and names the fault when it gives up."""

import errno
import io
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any

from fsspec import AbstractFileSystem
lazy import aiohttp
lazy import botocore.exceptions
lazy import botocore.parsers

from wec.errors import StorageError

ATTEMPTS = 8  # with 32 seconds of waiting between them, in all
FEW_ATTEMPTS = 4  # 2 seconds, for when a person is waiting
_FIRST_DELAY = 0.25  # seconds; it doubles each time

# s3fs reports a server's own errors, such as 500 and 503, under these numbers.
_SERVER_FAULTS = {errno.EBUSY, errno.EIO, getattr(errno, "EREMOTEIO", errno.EIO)}
_ANSWERS = (FileNotFoundError, FileExistsError, IsADirectoryError, NotADirectoryError)


class Retrying:
    """Stands in for a remote file system or an open file, and retries each of its methods."""

    def __init__(self, remote: AbstractFileSystem | io.IOBase, uri: str, attempts: int) -> None:
        self._remote, self._uri, self._attempts = remote, uri, attempts

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._remote, name)
        return partial(self._call, found) if callable(found) and name != "seek" else found

    def _call(self, method: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        for attempt in count(1):
            try:
                result = method(*arguments, **options)
                break
            except (*_ANSWERS, NotImplementedError, MemoryError):
                raise
            except Exception as error:
                if attempt >= self._attempts or not _may_pass(error):
                    raise StorageError(_describe(error, self._uri)) from error
                time.sleep(_FIRST_DELAY * 2 ** (attempt - 1))
        is_file = isinstance(result, io.IOBase)
        return Retrying(result, self._uri, self._attempts) if is_file else result


def _may_pass(error: Exception) -> bool:
    return getattr(error, "errno", None) in _SERVER_FAULTS or isinstance(
        error,
        ConnectionError
        | TimeoutError
        | aiohttp.ClientConnectionError
        | aiohttp.ClientPayloadError
        | botocore.exceptions.ConnectionError
        | botocore.exceptions.HTTPClientError
        | botocore.exceptions.IncompleteReadError
        | botocore.parsers.ResponseParserError,
    )


def _describe(error: Exception, uri: str) -> str:
    reason = " ".join(str(error).split()).rstrip(".") or type(error).__name__
    if _may_pass(error):
        return f"Cannot reach {uri}: {reason}. Check the network and the server, and run again."
    return f"Cannot use {uri}: {reason}. Check your credentials, permissions and settings for it."
