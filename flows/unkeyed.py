"""Inputs that change no result."""

from dataclasses import replace
from typing import Any

from flows.runtime.runner import Job


def unkeyed(value: Any, finished: Job) -> Job:
    """An input that reaches a step as `value`, and is no part of the step's address."""
    return replace(finished, address=value, identity=None)
