"""`wec schedule`, `wec ui` and work pools, as a user runs them."""

import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx
import psutil
import pytest

from wec.store.store import Store
from wec.versions.history import History

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
QUICK = {"PREFECT_RUNNER_POLL_FREQUENCY": "1", "PREFECT_WORKER_QUERY_SECONDS": "1"}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """The scripts of a new environment with the wheel. It borrows the dependencies of this one."""
    folder = tmp_path_factory.mktemp("wheel")
    python, pip = folder / "env/bin/python", [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "-w", folder, ROOT], check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "env"], check=True)
    install = ["--python", python, "install", "--no-deps", *folder.glob("*.whl")]
    subprocess.run([*pip, *install], check=True, env=os.environ | {"PYTHONPATH": ""})
    packages = next(folder.glob("env/lib/*/site-packages"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return python.parent


@pytest.fixture(params=["checkout", pytest.param("wheel", marks=pytest.mark.slow)])
def scripts(request, monkeypatch):
    if request.param == "checkout":
        return BIN
    monkeypatch.delenv("PYTHONPATH", raising=False)
    return request.getfixturevalue("wheel")


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A user's folder, with a `flows` and a `tasks` of its own."""
    (tmp_path / "flows").mkdir()
    for name in ("flows/__init__.py", "tasks.py"):
        (tmp_path / name).write_text("raise ImportError('this is the code of the user')")
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path / "prefect-home"))
    return tmp_path


class Server:
    """The lasting server of a project, once a command has said how to reach it."""

    def __init__(self, project, scripts):
        self._project, self._scripts = project, scripts
        sourced = subprocess.check_output(
            ["sh", "-uc", ". .wec/prefect/env; exec /usr/bin/env"], cwd=project, env={}, text=True
        )
        self.env = dict(line.split("=", 1) for line in sourced.splitlines())
        self.url = self.env["PREFECT_API_URL"]
        self.login = tuple(self.env["PREFECT_API_AUTH_STRING"].split(":"))

    def ask(self, path, **query):
        answer = httpx.post(self.url + path, json=query, auth=self.login, timeout=60)
        return answer.raise_for_status().json()

    def finished(self, **which):
        final = {"state": {"type": {"any_": ["COMPLETED", "FAILED", "CRASHED"]}}}
        return self.ask("/flow_runs/filter", flow_runs=final | which)

    def python(self, *arguments, **env):
        command = [self._scripts / "python", *arguments]
        env = os.environ | self.env | {"PWD": str(self._project)} | env
        done = subprocess.run(command, cwd=self._project, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def prefect(self, *arguments, **env):
        self.python("-m", "prefect", "--no-prompt", *arguments, **env)


def test_a_schedule_fires_and_can_be_rerun_with_other_parameters(
    scripts, project, write_tickets, background, until, new_listener
):
    proxy = new_listener()
    proxied = {"HTTP_PROXY": proxy.url}
    write_tickets("d.csv", slice(200))
    (project / "nightly.yaml").write_text("data: d.csv\nmembers: nb:tf\nfolds: 2\nschedule: 5s\n")
    history = History(Store.at(str(project / ".wec")), "nightly")
    command = [scripts / "wec", "schedule", "nightly.yaml", "--port", 0, "--limit", 1]
    with background(command, project, QUICK | proxied) as serving:
        until(lambda: "Serving train/nightly" in serving.output() or serving.poll() is not None)
        assert serving.poll() is None, serving.output()
        server = Server(project, scripts)
        assert server.login[1] not in serving.output()
        assert httpx.post(f"{server.url}/flow_runs/filter").status_code == 401
        (deployment,) = server.ask("/deployments/filter")
        fields = deployment["parameter_openapi_schema"]["properties"]
        assert all(field["description"] for field in fields.values())
        assert "paper" in fields["preset"]["anyOf"][0]["enum"]

        begun = {"state": {"type": {"not_any_": ["SCHEDULED"]}}}
        until(lambda: server.ask("/flow_runs/filter", flow_runs=begun))
        httpx.post(
            f"{server.url}/deployments/{deployment['id']}/pause_deployment", auth=server.login
        )
        write_tickets("other.csv")
        other = ["-p", "data=other.csv", "-p", "preset=paper", "--flow-run-name", "rerun"]
        server.prefect("deployment", "run", "train/nightly", *other, **proxied)
        until(lambda: server.finished(name={"any_": ["rerun"]}))
        runs = server.finished()
        assert {run["state_name"] for run in runs} == {"Completed"}, serving.output()
        assert any(run["auto_scheduled"] for run in runs)
        found = [(each.rows, each.settings["preset"]) for each in history.versions()]
        assert found == [(200, "fast"), (425, "paper")]
        assert history.last_promotion().version == 1
        (shown,) = server.ask(
            "/artifacts/latest/filter", artifacts={"key": {"any_": ["promotion"]}}
        )
        assert "other parameters (data, preset)" in shown["data"]

        family = psutil.Process(serving.pid).children(recursive=True)
        serving.send_signal(signal.SIGTERM)
        assert (serving.wait(60), proxy.heard) == (143, [])
        assert not psutil.wait_procs(family, 20)[1] and "Traceback" not in serving.output()


def test_ctrl_c_leaves_no_half_made_database(project, tickets_csv, background, until, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(project / "cache"))  # with no database to copy
    with background([BIN / "wec", "train", tickets_csv], project) as training:
        until(lambda: list(project.glob(".wec/prefect/prefect.db")))
        family = psutil.Process(training.pid).children(recursive=True)
        training.send_signal(signal.SIGINT)
        assert (training.wait(60), training.output()) == (130, "")
        assert not psutil.wait_procs(family, 1)[1]
    assert not list(project.glob(".wec/prefect/prefect.db*"))


def test_stopped_and_failed_runs_end_at_once_and_the_ui_has_them(
    project, gate, tickets_csv, background, until
):
    train = [BIN / "wec", "train", tickets_csv, "--members", "gated:words", "--folds", 2]
    gate.close()
    with background(train, project, gate.env) as training:
        gate.waiting()
        family = psutil.Process(training.pid).children(recursive=True)
        training.send_signal(signal.SIGTERM)
        assert training.wait(25) == 143  # Dask would wait 30 s for the fit
        assert not psutil.wait_procs(family, 1)[1] and training.output() == ""
    gate.open()
    with background([*train, "--json"], project, gate.env) as training:
        assert training.wait(180) == 0, training.output()
        result = json.loads(training.output().splitlines()[-1])

    with background([BIN / "wec", "ui", "--no-browser", "--port", 0], project) as ui:
        until(lambda: "Ctrl-C" in ui.output())
        server, (process,) = Server(project, BIN), psutil.Process(ui.pid).children()
        assert {c.laddr.ip for c in process.net_connections() if c.laddr} == {"127.0.0.1"}
        assert "<html" in httpx.get(server.url.removesuffix("api")).text
        runs = {run["state_name"]: run["id"] for run in server.finished()}
        assert set(runs) == {"Crashed", "Completed"}
        assert {t["state_type"] for t in server.ask("/task_runs/filter")} == {
            "COMPLETED",
            "CRASHED",
        }
        tasks = server.ask("/task_runs/filter", flow_runs={"id": {"any_": [runs["Completed"]]}})
        expected = ["Cached"] * result["tasks_cached"] + ["Completed"] * result["tasks_run"]
        assert sorted(task["state_name"] for task in tasks) == expected

        # Another command joins this server, which then lasts until both have ended.
        next(gate.folder.glob("waiting-*")).unlink()
        gate.close()
        with background([*train, "--seed", 1], project, gate.env) as training:
            assert not gate.waiting().children()
            ui.send_signal(signal.SIGINT)
            assert ui.wait(60) == 130
            (gate.folder / "broken").touch()
            gate.open()
            assert training.wait(60) == 1
            (line,) = training.output().splitlines()
            assert "fit gated:words on all rows" in line
        until(lambda: not process.is_running() or process.status() == psutil.STATUS_ZOMBIE, 30)


@pytest.mark.slow
def test_a_process_work_pool_and_the_notification(scripts, project, background, until):
    for folder in ("examples", "deployments"):
        shutil.copytree(ROOT / folder, project / folder, ignore=shutil.ignore_patterns("data"))
    heard = []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            heard.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"])
            self.send_response(200)
            self.end_headers()

    hook = HTTPServer(("127.0.0.1", 0), Hook)
    threading.Thread(target=hook.serve_forever, daemon=True).start()
    with hook, background([scripts / "wec", "ui", "--no-browser", "--port", 0], project) as ui:
        until(lambda: "Ctrl-C" in ui.output())
        server = Server(project, scripts)
        server.python("deployments/notify.py", WEBHOOK_URL=f"http://127.0.0.1:{hook.server_port}")
        server.prefect("work-pool", "create", "wec", "--type", "process")
        server.prefect("deploy", "--all", "--prefect-file", "deployments/prefect.yaml")
        start = [scripts / "python", "-m", "prefect", "worker", "start", "--pool", "wec"]
        with background(start, project, server.env | QUICK) as worker:
            asked = ["train/tickets"], ["predict/label-tickets"], ["train/tickets", "-p", "data=no"]
            for count, arguments in enumerate(asked, 1):
                server.prefect("deployment", "run", *arguments)
                until(lambda count=count: len(server.finished()) == count, 300)
            states = sorted(run["state_name"] for run in server.finished())
            assert states == ["Completed", "Completed", "Failed"], worker.output()
        (labelled,) = (project / "labelled").iterdir()
        assert "billing" in labelled.read_text()
        assert until(lambda: heard, 60)[0].startswith("wec.run.failed (tickets): ")
        assert "no does not exist" in heard[0]
        hook.shutdown()
