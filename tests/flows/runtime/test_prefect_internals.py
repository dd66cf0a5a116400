import asyncio
import sqlite3
import subprocess
import sys

import pytest
from fastapi import FastAPI, Request
from fastapi.testclient import TestClient
from prefect.server.api.server import custom_internal_exception_handler
from prefect.server.utilities.messaging.memory import Topic
from sqlalchemy.exc import OperationalError

from flows.runtime.prefect_internals import dependable, queued_events

ROUTES = """
from flows.runtime.prefect_internals import build_routes_on_demand
build_routes_on_demand()

from fastapi import FastAPI
from fastapi.testclient import TestClient
from prefect.server.utilities.server import PrefectRouter

router, app = PrefectRouter(prefix="/runs"), FastAPI()
router.get("/count")(lambda: "count")
router.get("/unused")(lambda: "unused")
router.get("/{name}")(lambda name: "by name")
app.include_router(router)
assert not router.routes
answers = [TestClient(app).get(path).json() for path in ("/runs/one", "/runs/count")]
assert answers == ["by name", "count"] and len(router.routes) == 2, answers
"""


def test_routes_are_built_when_asked_for_and_keep_their_order():
    done = subprocess.run([sys.executable, "-c", ROUTES], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_server_stops_only_once_its_events_are_taken(monkeypatch):
    left_at_the_end = []

    async def app(scope, receive, send):
        await receive()
        left_at_the_end.append(queued_events())

    async def stop():
        return {"type": "lifespan.shutdown"}

    async def scene():
        monkeypatch.setattr(Topic, "by_name", lambda name, topic=Topic("events"): topic)  # noqa: B008
        recorder = Topic.by_name("events").subscribe()
        await recorder.deliver("a task's state")
        assert queued_events() == 1
        await asyncio.gather(dependable(app)({}, stop, None), recorder.get())

    asyncio.run(scene())
    assert left_at_the_end == [0]


@pytest.mark.parametrize(("locked", "status"), [(0, 200), (2, 200), (99, 503)])
def test_a_write_that_meets_another_is_made_again(locked, status):
    app, bodies = FastAPI(exception_handlers={Exception: custom_internal_exception_handler}), []

    @app.post("/")
    async def write(request: Request):
        bodies.append(await request.body())
        if len(bodies) <= locked:
            raise OperationalError("", {}, sqlite3.OperationalError("database is locked"))

    client = TestClient(dependable(app), raise_server_exceptions=False)
    assert client.post("/", content=b"a state").status_code == status
    assert bodies == [b"a state"] * min(locked + 1, 6)
