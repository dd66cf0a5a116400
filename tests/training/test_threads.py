import threading
import weakref

import numpy as np
import pytest

from wec.learners.context import OutOfTimeError
from wec.training.runner import Given, Step
from wec.training.threads import ThreadRunner


def total(parts):
    return np.array([sum(np.sum(part) for part in parts)])


@pytest.mark.parametrize("threads", [1, 3])
def test_each_step_runs_once_and_after_its_inputs(threads):
    random, calls = np.random.default_rng(0), []

    def noted(parts):
        calls.append(1)
        return total(parts)

    steps, expected = [Given(1)], [1]
    for _ in range(40):
        picked = random.integers(0, len(steps), 3).tolist()
        steps.append(Step(noted, "", gpu=random.random() < 0.2, parts=[steps[p] for p in picked]))
        expected.append(sum(expected[place] for place in picked))
    runner = ThreadRunner(threads)
    runner.run(*steps)
    assert [np.sum(runner.result(step)) for step in steps] == expected
    assert len(calls) == 40


def test_a_result_that_nobody_asked_for_goes_once_it_is_read():
    seen = []
    first = Step(total, "", parts=[Given(2)])
    second = Step(lambda part: seen.append(weakref.ref(part)), "", part=first)
    assert ThreadRunner(1).result(Step(lambda after: seen[0]() is None, "", after=second))


def test_torch_steps_run_where_ctrl_c_can_stop_them():
    step = Step(threading.current_thread, "", gpu=True)
    assert ThreadRunner(2).result(step) is threading.current_thread()


def test_a_failure_or_the_deadline_ends_the_run():
    failing = Step(lambda: 1 / 0, "")
    with pytest.raises(ZeroDivisionError):
        ThreadRunner(2).run(Step(total, "", gpu=True, parts=[failing]))
    with pytest.raises(OutOfTimeError):
        ThreadRunner(2).run(Step(total, "", parts=[]), deadline=0)
