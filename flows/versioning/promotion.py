"""From a published model to a version of its name, promoted or held back."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, get_args

from prefect import get_client, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.runtime import deployment
from prefect.states import Completed

from flows.reporting import events
from flows.reporting.artifacts import show_text
from flows.runtime.runner import FlowRunner
from tasks.compare import compare
from tasks.keys import address_of
from tasks.provenance import digest, library_versions
from wec.data.corpus import Corpus
from wec.errors import ModelFileError
from wec.settings.run import Run, changed
from wec.store.store import Store
from wec.target.metrics import Metric
from wec.training.pipeline import Training
from wec.training.runner import Step
from wec.versions.history import History, Promotion, Version
from wec.versions.promotion import Decision, carry_out, decide
from wec.versions.seen import Seen, seen_address


@dataclass(frozen=True)
class PromotionCheck:
    """What is fixed as a run begins, so that of two runs that overlap only one can promote."""

    history: History
    before: Promotion | None
    withheld: str | None  # why this run does not put its version forward

    @classmethod
    def begin(cls, store: Store, run: Run, given: dict[str, Any]) -> PromotionCheck:
        history = History(store, run.name or "")
        before = history.last_promotion()
        other: list[str] = []
        if deployment.id:
            with get_client(sync_client=True) as client:
                other = changed(given, client.read_deployment(deployment.id).parameters)
        elif before:
            # A setting that the version's release did not have is no change.
            other = changed(run.method, run.method | history.version(before.version).settings)
        withheld = None
        if run.promote is False:
            withheld = "Promotion is off, or flags override the run file. Ask with --promote."
        elif other and not run.promote:
            withheld = (
                f"This run has other parameters ({', '.join(other)}), and promote is not set."
            )
        return cls(history, before, withheld)


def keep_version(
    runner: FlowRunner,
    run: Run,
    check: PromotionCheck,
    source: Step[Corpus],
    test: Step[Corpus] | None,
    training: Training,
    result: dict[str, Any],
    deliver: Callable[[str | None], None],
    unmet: str | None,
) -> None:
    """Adds the outcome to `result`. `deliver` writes the files, with a copy if given a place.

    `unmet` is why the model cannot follow its decision rule, which holds it back.
    """
    corpus, model = runner.result(source), address_of(training.model)
    seen = Seen.of(corpus, runner.result(training.validation))
    runner.store.write(seen_address(model), seen.to_bundle())
    parts = corpus.texts, corpus.target.labels.tolist(), corpus.target.classes
    version = check.history.add(
        Version(
            model=model,
            data_digest=digest([digest(part) for part in parts]),
            rows=result["rows"],
            classes=result["classes"],
            settings=run.method,
            libraries=library_versions(),
            validation=_headline(result["validation"]),
            test=_headline(result["test"]) if "test" in result else None,
        )
    )
    evidence = None
    after: list[Step[Any]] = [training.model]
    if check.before and check.before.model != model and not check.withheld:
        step = Step(
            compare,
            f"compare with version {check.before.version}",
            store=runner.store,
            current=check.before.model,
            model=training.model,
            corpus=source,
            validation=training.validation,
            test=test,
            metric=run.metric,
        )
        with suppress(ModelFileError):  # the decision names it
            evidence = runner.result(step)
            after.append(step)
    planned = decide(check.history, run, version, check.before, check.withheld, evidence)
    if unmet:
        planned = Decision("held", [unmet])

    # The promotion comes last, so that a run that fails has not promoted.
    result |= {"name": run.name, "version": version.number}
    deliver(run.out if planned.is_current else None)
    decision = carry_out(check.history, version, check.before, planned)
    if run.out and not decision.is_current:
        state = "holds this version all the same" if planned.is_current else "is left as it was"
        result["notes"].append(f"{run.out} {state}.")
    result["promotion"] = decision.outcome
    result["verdict"] = decision.verdict(f"{run.name}@{version.number}")
    promote(check.history.name, version.number, decision, wait_for=runner.outcomes(after))


@task(task_run_name="promote {name}@{number}", cache_policy=NO_CACHE, persist_result=False)
def promote(name: str, number: int, decision: Decision) -> State[None]:
    """Show what became of the version, and why."""
    version, logger = f"{name}@{number}", get_run_logger()
    verdict = decision.verdict(version)
    (logger.warning if decision.outcome == "held" else logger.info)(verdict)
    show_text("promotion", decision.headline(version), decision.reasons)
    if decision.outcome in ("promoted", "held"):
        events.emit(f"model.{decision.outcome}", name, verdict)
    return Completed(name=decision.outcome.capitalize(), message=verdict)


def _headline(scores: dict[str, Any]) -> dict[str, Any]:
    headline = {name: scores[name] for name in ("rows", *get_args(Metric))}
    if scores.get("overlap"):
        headline["rest"] = scores["rest"] and _headline(scores["rest"])
    return headline
