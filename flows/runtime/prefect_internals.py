"""Every use of Prefect that its documentation does not promise. Tests fail if one of them moves."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from datetime import timedelta
from functools import partial
from importlib import import_module
from typing import Any

lazy from fastapi import FastAPI
lazy from prefect import Task
lazy from prefect.client.schemas.objects import State, TaskRunResult
lazy from prefect.events.worker import EventsWorker
lazy from prefect.logging.handlers import APILogWorker
lazy from prefect.server.utilities.messaging.memory import Topic
lazy from prefect.server.utilities.server import PrefectRouter
lazy from prefect.settings import Settings
lazy from prefect.task_engine import run_task_sync
lazy from starlette.routing import compile_path

type Channel = Callable[..., Awaitable[Any]]
type App = Callable[[dict[str, Any], Channel, Channel], Awaitable[None]]


def send_pending_records(timeout: float) -> None:
    """Task states and logs travel in the background. Send them now, and close the connections."""
    EventsWorker.drain_all(timeout=timeout)
    APILogWorker.drain_all(timeout=timeout)


def wait_for_pending_states() -> None:
    """This leaves the connection open for other runs."""
    EventsWorker.instance().wait_until_empty()


def run_after(task: Task[..., Any], parameters: dict[str, Any], states: list[State[Any]]) -> Any:
    """The state of a task that follows finished ones. `wait_for` would fetch each one's result."""
    edges: Any = {TaskRunResult(id=state.state_details.task_run_id) for state in states}
    # Prefect takes edges only under the name of an input that is not empty.
    failed: Any = [state for state in states if not state.is_completed()] or [None]
    options: Any = {"wait_for": failed, "dependencies": {"wait_for": edges}, "return_type": "state"}
    return run_task_sync(task, parameters=parameters, **options)


def brief_app() -> FastAPI:
    """The server's app without its UI and schedules, made as quickly as can be."""
    build_routes_on_demand()
    Settings.hash_key = lambda _: "the only settings"  # type: ignore[method-assign, assignment]
    server: Any = import_module("prefect.server.api.server")
    jobs: Any = import_module("prefect.server.api.background_workers")
    # The server stops only once this worker looks up, which it does four times a second.
    jobs.Worker = partial(jobs.Worker, minimum_check_interval=timedelta(seconds=0.05))
    app = server.create_app(ephemeral=True)
    server.create_app = lambda: app  # automations would build a second app, and copy the UI for it
    return app


def build_routes_on_demand() -> None:
    """Building the server's routes takes a third of its start, and a run uses few of them.

    Call this before the server is imported.
    """
    waiting: dict[int, tuple[PrefectRouter, str, list[str], Callable[[], None]]] = {}
    places: dict[object, int] = {}
    add, call = PrefectRouter.add_api_route, FastAPI.__call__

    def postpone(router: PrefectRouter, path: str, endpoint: Any, **options: Any) -> None:
        build = partial(add, router, path, endpoint, **options)
        waiting[len(waiting)] = router, path, options["methods"], build
        places[endpoint] = len(waiting)

    async def answer(app: FastAPI, scope: Any, receive: Channel, send: Channel) -> None:
        wanted = scope.get("path", "").removeprefix("/api")
        for place, (router, path, methods, build) in list(waiting.items()):
            is_near = scope.get("method") in methods and wanted.startswith(router.prefix)
            if is_near and compile_path(router.prefix + path)[0].match(wanted):
                del waiting[place]
                build()
                # The first route that matches is taken, so they keep Prefect's order.
                router.routes.sort(key=lambda route: places.get(route.endpoint, 0))  # type: ignore[attr-defined]
        await call(app, scope, receive, send)

    PrefectRouter.add_api_route = postpone  # type: ignore[method-assign, assignment]
    FastAPI.__call__ = answer  # type: ignore[method-assign, assignment]


def dependable(app: App) -> App:
    """The server's app. It records all events before it stops, and hides passing refusals."""

    async def wrapped(scope: dict[str, Any], receive: Channel, send: Channel) -> None:
        received: list[Any] = []
        refused, unread = False, deque[Any]()

        async def receiving() -> Any:
            if unread:
                return unread.popleft()
            message = await receive()
            if message["type"] == "http.request":
                received.append(message)
            if message["type"] == "lifespan.shutdown":  # which drops what waits in the queues
                deadline = time.monotonic() + 10
                while queued_events() and time.monotonic() < deadline:
                    await asyncio.sleep(0.01)
            return message

        async def sending(message: dict[str, Any]) -> None:
            nonlocal refused
            refused = refused or (message.get("status") == 503 and bool(delay))
            if not refused:
                await send(message)

        # When two writes meet in SQLite, one is undone and refused. It can simply be made again.
        for delay in (0.02, 0.05, 0.1, 0.3, 1, 0):
            refused, unread = False, deque(received)
            try:
                await app(dict(scope), receiving, sending)
            except Exception:
                if not refused:  # Starlette raises the error again after its answer
                    raise
            if not refused:
                return
            await asyncio.sleep(delay)

    return wrapped


def queued_events() -> int:
    return sum(each._queue.qsize() for each in Topic.by_name("events")._subscriptions)
