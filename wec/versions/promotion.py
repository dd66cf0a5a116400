"""Whether a run's version replaces the current one."""

import math
from dataclasses import dataclass
from typing import Literal

from wec.data.values import counted, listed
from wec.settings.run import Run
from wec.versions.comparison import Comparison
from wec.versions.history import History, Promotion, Version

SIGNIFICANCE = 0.05
FAR_BELOW = 0.05  # and three standard errors


@dataclass(frozen=True)
class Decision:
    """`recorded` is a version that was not put forward. `held` is one that was, and failed."""

    outcome: Literal["promoted", "current", "recorded", "held"]
    reasons: list[str]

    @property
    def is_current(self) -> bool:
        return self.outcome in ("promoted", "current")

    def headline(self, version: str) -> str:
        words = {"held": "held back", "recorded": "recorded, and not promoted"}
        return f"{version} is {words.get(self.outcome, self.outcome)}."

    def verdict(self, version: str) -> str:
        return " ".join([self.headline(version), *self.reasons])


def decide(
    history: History,
    run: Run,
    version: Version,
    before: Promotion | None,
    withheld: str | None,
    comparison: Comparison | None,
) -> Decision:
    """`before` was the last promotion as the run began. `withheld` is why not to try at all."""
    if before and before.version == version.number:
        return Decision("current", ["This run made the same model."])
    if withheld:
        return Decision("recorded", [withheld])
    passed = "It is the first to be promoted."
    if before:
        if faults := objections(run, version, history.version(before.version), before, comparison):
            return Decision("held", faults)
        assert comparison
        passed = _describe(run, comparison, before.version)
    if history.promote(version, before):
        return Decision("promoted", [passed])
    now = history.last_promotion()
    assert now
    if now.version == version.number:
        return Decision("current", ["Another run promoted the same model first."])
    return Decision("held", [f"Version {now.version} became current while this run was training."])


def objections(
    run: Run, new: Version, current: Version, before: Promotion, comparison: Comparison | None
) -> list[str]:
    found = []
    if before.rollback:
        found.append(f"The model was rolled back to version {current.number}, and stays there.")
    if vanished := [name for name in current.classes if name not in new.classes]:
        found.append(f"Classes of version {current.number} have vanished: {listed(vanished)}.")
    if _is_far_below(new.validation, current.validation, run.metric):
        found.append(
            f"Its own {run.metric} of {new.validation[run.metric]:.1%} is far below the "
            f"{current.validation[run.metric]:.1%} recorded for version {current.number}."
        )
    if comparison is None:
        found.append(f"Version {current.number} cannot be read, so there is no comparison.")
    elif comparison.rows < run.min_evidence:
        found.append(
            f"The evidence is too thin: {_rows(run, comparison, current.number)}, and "
            f"{run.min_evidence} are needed."
        )
    elif comparison.p_worse < SIGNIFICANCE:
        found.append(
            f"It is significantly worse (p = {comparison.p_worse:.2g}). "
            + _describe(run, comparison, current.number)
        )
    return found


def _is_far_below(new: dict[str, float], old: dict[str, float], metric: str) -> bool:
    error = math.sqrt(sum(each[metric] * (1 - each[metric]) / each["rows"] for each in (new, old)))
    return old[metric] - new[metric] > max(FAR_BELOW, 3 * error)


def _describe(run: Run, comparison: Comparison, current: int) -> str:
    return (
        f"On {_rows(run, comparison, current)}, its {run.metric} is {comparison.new:.1%} against "
        f"{comparison.current:.1%} for version {current}."
    )


def _rows(run: Run, comparison: Comparison, current: int) -> str:
    if run.test:
        return counted(comparison.rows, "test row")
    return f"{counted(comparison.rows, 'row')} that version {current} never saw"
