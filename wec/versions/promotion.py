"""Whether a run's version replaces the current one. docs/versions.md states the rule."""

from dataclasses import dataclass
from typing import Literal

from wec.data.values import counted, listed
from wec.settings.run import Run, changed
from wec.versions.comparison import Comparison
from wec.versions.evidence import Evidence
from wec.versions.history import History, Promotion, Version

LEAST_DATA = 0.75  # of the current version's rows
LEAST_OF_A_CLASS = 0.5
SMALL_CHANGE = 0.1  # the share of the rows that may differ, for a model to count as the same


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
    evidence: Evidence | None,
) -> Decision:
    """`before` was the last promotion as the run began. `withheld` is why not to try at all.

    Nothing changes until `carry_out`.
    """
    if before and before.version == version.number:
        return Decision("current", ["This run made the same model."])
    if withheld:
        return Decision("recorded", [withheld])
    if history.last_promotion() != before:
        return _overtaken(history, version)
    if not before:
        return Decision("promoted", ["It is the first to be promoted."])
    if before.rollback:
        reason = f"The model was rolled back to version {before.version}, and stays there."
        return Decision("held", [reason])
    if not evidence:
        reason = f"Version {before.version} cannot be read, so there is no comparison."
        return Decision("held", [reason])
    return judge(run, version, history.version(before.version), evidence)


def carry_out(
    history: History, version: Version, before: Promotion | None, decision: Decision
) -> Decision:
    if decision.outcome != "promoted" or history.promote(version, before):
        return decision
    return _overtaken(history, version)


def judge(run: Run, new: Version, current: Version, evidence: Evidence) -> Decision:
    other = f"version {current.number}"
    test, shared, added = evidence.test, evidence.shared, evidence.added
    kinds = [
        (test, "test row", "that neither version saw"),
        (shared, "row", "that both were trained on, out of fold"),
        (added, "row", f"that {other} never saw"),
    ]
    usable = [
        (
            each,
            f"On {counted(each.rows, noun)} {which}, its {run.metric} is {each.new:.1%} against "
            f"{each.current:.1%} for {other}.",
        )
        for each, noun, which in kinds
        if each.rows >= run.min_evidence
    ]

    def is_no_worse(each: Comparison) -> bool:
        return each.rows >= run.min_evidence and each.least_gain > -run.promotion_margin

    faults = []
    kept = {str(name).casefold() for name in new.classes}
    if vanished := [name for name in current.classes if str(name).casefold() not in kept]:
        faults.append(f"Classes of {other} have vanished: {listed(vanished)}.")
    if not (is_no_worse(test) and test.least_gain > 0):
        faults += _shrinkage(new, current, evidence, run.promotion_margin)
    if not is_no_worse(test):  # a test file that decides outranks the training rows
        worse = [text for each, text in usable if each.is_clearly_worse and not is_no_worse(each)]
        faults += ["It is significantly worse.", *worse] if worse else []
    if faults:
        return Decision("held", faults)

    margin = f"{100 * run.promotion_margin:g} points"
    found = [text for _, text in usable]
    if test.rows >= run.min_evidence and test.current - test.new > run.promotion_margin:
        return Decision("held", [f"It is over {margin} worse on the test files.", *found])
    for each, text in usable:
        # A few added rows say little about the model, and their labels may be the fault.
        if is_no_worse(each) and (each is not added or added.rows > shared.rows):
            found.remove(text)
            return Decision("promoted", [text, f"So it is not {margin} worse.", *found])
    share = evidence.unchanged / max(new.rows, current.rows)
    usual = new.settings | current.settings  # a setting that its release lacked is no change
    is_alike = share >= 1 - SMALL_CHANGE and not changed(new.settings, usual)
    if is_alike and evidence.unchanged >= run.min_evidence:
        reason = f"It has the method of {other}, and {share:.0%} of the rows are the same."
        return Decision("promoted", [reason, *found])
    found = found or [f"No comparison has {run.min_evidence} rows."]
    return Decision(
        "held",
        [
            f"The evidence is too thin to show that it is not {margin} worse.",
            *found,
            "Give more rows or a larger test file, or use `wec models promote`.",
        ],
    )


def _shrinkage(new: Version, current: Version, evidence: Evidence, margin: float) -> list[str]:
    if new.rows < LEAST_DATA * current.rows:
        return [f"The data shrank from {current.rows:,} rows to {new.rows:,}."]
    return [
        f"The class {name!r} shrank from {then:,} rows to {now:,}."
        for name, (then, now) in evidence.sizes.items()
        if 0 < now < LEAST_OF_A_CLASS * then and then - now > margin * current.rows
    ]


def _overtaken(history: History, version: Version) -> Decision:
    now = history.last_promotion()
    assert now
    if now.version == version.number:
        return Decision("current", ["Another run promoted the same model first."])
    return Decision("held", [f"Version {now.version} became current while this run was training."])
