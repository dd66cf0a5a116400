"""The estimator's runner: threads of this process, with the results in memory."""

import math
import time
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Condition
from typing import Any

from wec.learners.context import FitContext, cores
from wec.training.runner import Runner, Shards, Step, replacing_steps


class ThreadRunner(Runner):
    """It keeps the results that were asked for. The others go once nothing needs them."""

    is_local = True

    def __init__(self, threads: int | None = None) -> None:
        self.workers = threads or cores()
        self.started = time.time()
        self._results: dict[Step[Any], Any] = {}

    def result[Result](self, step: Step[Result]) -> Result:
        if not self.has(step):
            self.run(step)
        return self._results[step]

    def has(self, step: Step[Any]) -> bool:
        return step in self._results

    def shards(self, encoder: Step[Any]) -> Shards:
        return {}

    def keep_shards(self, encoder: Step[Any], shards: Shards) -> None:
        pass

    def run(self, *steps: Step[Any], deadline: float = math.inf) -> None:
        waiting = self._missing(steps, {})
        passing = set(waiting) - set(steps)
        readers = Counter(need for step in waiting for need in step.needs)
        context, changed = FitContext(self.workers, deadline), Condition()

        def take(gpu: bool) -> Step[Any] | None:
            with changed:
                while own := [step for step in waiting if step.gpu == gpu]:
                    for step in own:
                        if all(map(self.has, step.needs)):
                            del waiting[step]
                            return step
                    changed.wait()
                return None

        def work(gpu: bool) -> None:
            try:
                while step := take(gpu):
                    self._results[step] = context.run(self._call, step)
                    with changed:
                        readers.subtract(step.needs)
                        for need in passing.intersection(step.needs):
                            if not readers[need]:
                                del self._results[need]
                        changed.notify_all()
            except BaseException:
                stop()
                raise

        def stop() -> None:
            with changed:
                waiting.clear()
                changed.notify_all()

        with ThreadPoolExecutor(self.workers) as pool:
            try:
                threads = [pool.submit(work, False) for _ in range(self.workers)]
                work(True)  # torch has threads of its own, and on this one Ctrl-C can stop it
                for thread in threads:
                    thread.result()
            finally:
                stop()

    def _call(self, step: Step[Any]) -> Any:
        resolve = partial(replacing_steps, by=self._results.__getitem__)
        return step.function(**{name: resolve(value) for name, value in step.inputs.items()})

    def _missing(
        self, steps: Iterable[Step[Any]], found: dict[Step[Any], None]
    ) -> dict[Step[Any], None]:
        """Depth first, so that the steps on which most others wait come early."""
        for step in steps:
            if not (step in found or self.has(step)):
                self._missing(step.needs, found)[step] = None
        return found
