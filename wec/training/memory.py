"""Refuses a run that cannot fit in memory, which the system would kill without a word."""

from contextlib import suppress
from pathlib import Path

import psutil

from wec.errors import InputError

# A container's limit, under versions 2 and 1 of Linux's control groups.
CONTAINER_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"


def check_memory(rows: int, members: int, classes: int) -> None:
    needed = 2 * rows * members * classes * 4  # the support matrix, and the parts that make it
    if needed > (present := _memory()):
        raise InputError(
            f"{rows:,} rows, {classes:,} classes and {members} members need at least "
            f"{needed / 1e9:,.1f} GB of memory, and this machine or container has "
            f"{present / 1e9:,.1f} GB. Use fewer rows or members, or more memory."
        )


def _memory() -> int:
    limits = [psutil.virtual_memory().total + psutil.swap_memory().total]
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # there is no such file, or it says "max"
            limits.append(int(Path(path).read_text()))
    return min(limits)
