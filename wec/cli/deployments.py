"""Run files as Prefect deployments."""

import asyncio
import re
import signal
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from prefect.client.schemas.schedules import CronSchedule, IntervalSchedule
from prefect.deployments.runner import RunnerDeployment
from prefect.runner import Runner
from prefect.types.entrypoint import EntrypointType
from pydantic import ValidationError

from flows.predict import predict
from flows.train import train
from wec.data.output_checks import check_not_an_input
from wec.errors import InputError
from wec.settings.batch_run import BatchRun
from wec.settings.run import Run
from wec.settings.run_file import RunFile, parse_run_file
from wec.store.store import Store

ENTRYPOINTS = "wec.cli.entrypoints"

_FLOWS: dict[str, tuple[Any, Any]] = {"train": (train, Run), "predict": (predict, BatchRun)}
_INTERVAL = re.compile(r"(?:every )?([0-9]{1,6}) ?([smhd])")
_ANCHOR = datetime(2024, 1, 1)  # a Monday
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}


def deployments_of(paths: list[str], store: str | None) -> list[RunnerDeployment]:
    """`store` serves the run files that name none. The data need not exist yet."""
    found: dict[str, RunnerDeployment] = {}
    for path in paths:
        file = parse_run_file(path)
        try:
            if out := file.settings.get("out"):
                check_not_an_input(str(out), paths)
            deployment = _deployment(file, Path(path).stem, store)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        if found.setdefault(deployment.full_name, deployment) is not deployment:
            raise InputError(f"Two run files describe {deployment.full_name}. Rename one.")
    return list(found.values())


def serve(deployments: list[RunnerDeployment], limit: int, when_ready: Callable[[], None]) -> None:
    """Each run gets a process of its own. The schedules pause when this stops."""
    runner = Runner(name="wec", limit=limit)
    for deployment in deployments:
        runner.add_deployment(deployment)
    when_ready()
    if callable(signal.getsignal(signal.SIGINT)):
        signal.signal(signal.SIGINT, runner.handle_sigterm)  # it ends the runs in progress
    asyncio.run(runner.start())


def _deployment(file: RunFile, stem: str, store: str | None) -> RunnerDeployment:
    if file.flow not in _FLOWS:
        raise InputError(f"Unknown flow {file.flow!r}. Choose from {', '.join(_FLOWS)}.")
    flow, kind = _FLOWS[file.flow]
    name = file.settings.get("name") or re.sub(r"[^\w.-]+", "-", stem).strip("-.") or file.flow
    given = {"store": store, **file.settings, "name": name}
    if kind is BatchRun:
        del given["name"]
    run = kind.of(given)
    parameters = run.model_dump(mode="json", include=set(given))
    parameters["store"] = Store.at(run.store).root
    # A preset fills in what is left out, and a rerun may choose another preset.
    if "swarm" in given:
        parameters["swarm"] = {key: parameters["swarm"][key] for key in given["swarm"]}
    deployment = RunnerDeployment.from_flow(
        flow,
        name=str(name),
        schedules=[_schedule(file.schedule, file.timezone)] if file.schedule else None,
        parameters=parameters,
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
    deployment.entrypoint = f"{ENTRYPOINTS}.{file.flow}"
    return deployment


def _schedule(when: str, timezone: str | None) -> CronSchedule | IntervalSchedule:
    try:
        if interval := _INTERVAL.fullmatch(when):
            period = timedelta(**{_UNITS[interval[2]]: int(interval[1])})
            schedule = IntervalSchedule(interval=period, timezone=timezone or "UTC")
            # Prefect would count from now, and so each restart would move the runs.
            anchor = _ANCHOR.replace(tzinfo=ZoneInfo(timezone or "UTC"))
            return schedule.model_copy(update={"anchor_date": anchor})
        return CronSchedule(cron=when, timezone=timezone or "UTC")
    except ValidationError as error:
        if error.errors()[0]["loc"] == ("timezone",):
            raise InputError(
                f"Unknown time zone {timezone!r}. Write one like Europe/Oslo."
            ) from None
        raise InputError(
            f"Bad schedule {when!r}. Write cron, such as '0 2 * * *', or an interval, such as 6h."
        ) from None
