"""Steps, and what the pipeline needs of whatever runs them."""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any, Protocol

import numpy as np

_numbers = itertools.count()


class Step[Result]:
    """A call that a runner makes later. It is also the handle to that call's result.

    An input that is a step, or a list of steps, stands for their results. The function may read
    such a list only by index or by iterating, as a runner may fetch each item when it is asked for.
    """

    def __init__(
        self,
        function: Callable[..., Result],
        title: str,
        /,
        *,
        in_process: bool = False,  # it runs where the pipeline does, and not on a worker
        gpu: bool = False,  # it uses torch, and so takes a GPU or all cores for itself
        key: object = None,  # what decides the result, if that is not just the inputs
        **inputs: Any,
    ) -> None:
        self.function, self.title, self.inputs = function, title, inputs
        self.in_process, self.gpu, self.key = in_process, gpu, key
        self.number = next(_numbers)
        self.needs = list(_steps_in(list(inputs.values())))

    def part(self, name: str) -> View[Any]:
        """One attribute of the result."""
        return View(_attribute, name, whole=self, name=name)


class View[Result](Step[Result]):
    """A step whose result is not worth storing. It runs wherever that result is needed."""


class Given[Result](Step[Result]):
    """A value that is at hand, such as a part of the result of `source`.

    The steps that read it depend on its content alone, so a corrected label leaves the features
    cached.
    """

    def __init__(self, value: Result, source: Step[Any] | None = None) -> None:
        super().__init__(lambda: value, "given")
        self.value, self.source = value, source


Shards = dict[Step[Any], np.ndarray]  # finished steps, and the keys of the texts that each embedded


class Runner(Protocol):
    workers: int  # how many steps of one member run side by side
    started: float  # when the run began, as `time.time` counts
    is_local: bool  # whether the steps use this machine's memory

    def run(self, *steps: Step[Any], deadline: float = math.inf) -> None:
        """Finish these steps and all that they need. Past the deadline, raise OutOfTimeError."""

    def result[Result](self, step: Step[Result]) -> Result:
        """The step is run first if need be."""

    def has(self, step: Step[Any]) -> bool:
        """Whether the step's result exists already."""

    def shards(self, encoder: Step[Any]) -> Shards:
        """What earlier runs have embedded with this encoder."""

    def keep_shards(self, encoder: Step[Any], shards: Shards) -> None: ...


def replacing_steps(value: Any, by: Callable[[Step[Any]], Any]) -> Any:
    if isinstance(value, list):
        return [replacing_steps(inner, by) for inner in value]
    return by(value) if isinstance(value, Step) else value


def _steps_in(value: Any) -> Iterator[Step[Any]]:
    if isinstance(value, Step):
        yield value
    elif isinstance(value, list):
        for inner in value:
            yield from _steps_in(inner)


def _attribute(whole: object, name: str) -> Any:
    return getattr(whole, name)
