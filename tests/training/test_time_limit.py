"""The time limit, on a clock that only the work moves. benchmarks/deep.py times real runs."""

import math
import time
from dataclasses import dataclass, field

import pytest

from wec import WECClassifier
from wec.ensemble.members import Member
from wec.learners.context import FitContext, OutOfTimeError, Trial, timed_batches
from wec.settings.method import Settings
from wec.training.time_limit import with_fallback, within_time_limit


@dataclass
class Pretend:
    takes: dict  # what each member takes
    estimates: dict = field(default_factory=dict)  # where the estimate is wrong
    rows: int = 100
    started: float = 0.0
    test_share: float = 0.0
    now: float = 0.0
    fitted: list = field(default_factory=list)

    def seconds(self, member, deadline):
        if self.now > deadline:
            raise OutOfTimeError
        needed = (self.takes | self.estimates)[str(member)]
        return needed, needed * self.test_share

    def complete(self, member, deadline):
        self.now = min(self.now + self.takes.get(str(member), 1), deadline)
        if self.now == deadline:
            raise OutOfTimeError
        self.fitted.append(str(member))


@pytest.fixture
def run(monkeypatch):
    def run(workload, limit):
        settings = Settings.of({"members": list(workload.takes), "time_limit": limit})
        members = [Member.named(name) for name in settings.members]
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda: workload.now)
            members = with_fallback(members, settings, notes := [])
            kept = within_time_limit(members, settings, workload, notes)
        return [str(member) for member in kept], notes

    return run


def test_cheap_members_go_first_and_what_will_not_fit_is_skipped(run, extra, capsys):
    workload = Pretend({"bert:text": 900, "head:minilm": 200, "rf:tf": 700, "svm:words": 5})
    kept, notes = run(workload, "10m")
    assert workload.fitted == ["svm:words", "head:minilm"]
    assert kept == ["head:minilm", "svm:words"]
    assert notes == [
        "The time limit of 10 min skipped rf:tf (needs about 12 min), "
        "bert:text (needs about 15 min)."
    ]
    assert "about 3 min (head:minilm 3 min)" in capsys.readouterr().err


def test_a_member_that_outruns_its_estimate_is_stopped(run):
    workload = Pretend({"svm:words": 5, "rf:tf": 900}, {"rf:tf": 50})
    assert run(workload, 100) == (
        ["svm:words"],
        ["The time limit of 100 s skipped rf:tf (out of time)."],
    )
    assert workload.now < 100


def test_time_is_kept_for_scoring_the_test_files(run):
    seconds = {"svm:words": 1, "svm:chars": 60}
    assert run(Pretend(seconds), 100)[0] == list(seconds)
    assert run(Pretend(seconds, test_share=1.0), 100)[0] == ["svm:words"]


def test_there_is_a_model_even_if_no_member_fits(run):
    kept, notes = run(Pretend({"rf:tf": 900}), 10)
    assert kept == ["svm:words"]
    assert notes[0].startswith("Added svm:words")


def test_a_long_run_is_announced_before_it_starts(run, extra, capsys):
    workload = Pretend({"svm:words": 5, "head:minilm": 200, "bert:text": 9000})
    assert run(workload, None) == (list(workload.takes), [])
    assert not workload.fitted
    assert "about 2.6 h (head:minilm 3 min, bert:text 2.5 h)" in capsys.readouterr().err


def test_a_loop_heeds_its_deadline_and_a_trial_projects_it(monkeypatch):
    clock = [0.0]

    def loop():
        for _ in timed_batches([1] * 100, float):
            clock[0] += 0.25

    with monkeypatch.context() as patch:
        for name in ("time", "perf_counter"):
            patch.setattr(time, name, lambda: clock[0])
        with pytest.raises(OutOfTimeError):
            FitContext(deadline=2).run(loop)
        assert clock[0] == 2.25
        FitContext(deadline=math.inf, trial=(trial := Trial())).run(loop)
    assert (trial.spent, trial.projected) == (1.25, 25)


def test_a_limit_with_room_changes_nothing_and_one_without_leaves_a_model(tickets, classifier):
    roomy = WECClassifier(time_limit="1h").fit(*tickets)
    assert (roomy.predict_proba(tickets[0]) == classifier.predict_proba(tickets[0])).all()
    tight = WECClassifier(time_limit=0.001).fit(*tickets)
    assert len(tight.members_) == 1
    assert tight.score(*tickets) > 0.9
    assert "skipped" in tight.model_.training["notes"][0]
