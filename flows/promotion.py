"""From a published model to a version of its name, promoted or held back."""

from dataclasses import dataclass
from typing import Any, get_args

from prefect import get_client, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.runtime import deployment
from prefect.states import Completed

from flows.reporting import events
from flows.reporting.artifacts import show_text
from flows.runtime.runner import Job, Runner
from tasks.compare import compare_on_new_rows, compare_on_test, seen_address
from tasks.provenance import digest, library_versions
from wec.errors import ModelFileError
from wec.settings.run import Run, changed
from wec.store.bundle import Bundle
from wec.store.store import Store
from wec.target.metrics import Metric
from wec.versions.comparison import Comparison, fingerprints
from wec.versions.history import History, Promotion, Version
from wec.versions.promotion import Decision, decide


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
            other = changed(run.method, history.version(before.version).settings)
        withheld = None
        if run.promote is False:
            withheld = "Promotion is off, or flags override the run file. Ask with --promote."
        elif other and not run.promote:
            withheld = (
                f"This run has other parameters ({', '.join(other)}), and promote is not set."
            )
        return cls(history, before, withheld)


@dataclass(frozen=True)
class Trained:
    corpus: Job
    test: Job | None
    validated: Job
    published: Job


def keep_version(
    runner: Runner,
    run: Run,
    contest: PromotionCheck,
    jobs: Trained,
    corpus: dict[str, Any],
    result: dict[str, Any],
) -> tuple[Version, Decision]:
    model = jobs.published.address
    runner.store.write(seen_address(model), Bundle(arrays={"seen": fingerprints(corpus["texts"])}))
    version = contest.history.add(
        Version(
            model=model,
            data_digest=digest(
                [corpus["digests"][part] for part in ("texts", "labels", "classes")]
            ),
            rows=result["rows"],
            classes=result["classes"],
            settings=run.method,
            libraries=library_versions(),
            validation=_headline(result["validation"]),
            test=_headline(result["test"]) if "test" in result else None,
        )
    )
    comparison, after = None, [jobs.published]
    if contest.before and contest.before.model != model and not contest.withheld:
        try:
            after.append(_start_comparison(runner, run, jobs, contest.before))
            runner.wait()
            comparison = Comparison(**runner.store.read(after[-1].address).info)
        except ModelFileError:
            after = [jobs.published]  # the decision names it
    decision = decide(contest.history, run, version, contest.before, contest.withheld, comparison)
    promote(contest.history.name, version.number, decision, wait_for=runner.outcomes(*after))
    return version, decision


def _start_comparison(runner: Runner, run: Run, jobs: Trained, current: Promotion) -> Job:
    title = f"compare with version {current.version}"
    inputs: dict[str, Any] = {"current": current.model, "metric": run.metric}
    if jobs.test:
        return runner.start(compare_on_test, title, model=jobs.published, test=jobs.test, **inputs)
    inputs |= {"validated": jobs.validated, "corpus": jobs.corpus}
    return runner.start(compare_on_new_rows, title, **inputs)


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


def _headline(scores: dict[str, Any]) -> dict[str, float]:
    return {name: scores[name] for name in ("rows", *get_args(Metric))}
