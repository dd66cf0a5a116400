"""`wec train` with nothing configured: it starts what it needs, privately, and stops it."""

import json
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import httpx
import psutil

SLEEPER = """
import time
from pathlib import Path
from wec import register_learner
from wec.learners.naive_bayes import NaiveBayes

class Sleeper(NaiveBayes):
    def fit(self, sample):
        if len(sample.rows) > 100:
            Path("fitting").touch()
            time.sleep(600)
        return super().fit(sample)

register_learner("sleeper", Sleeper())
"""


def test_it_trains_beside_a_users_own_flows_and_proxy(
    tickets_csv, tmp_path, new_listener, monkeypatch
):
    proxy = new_listener()
    for name in ("HTTP_PROXY", "https_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, proxy.url)
    (tmp_path / "flows").mkdir()
    for name in ("flows/__init__.py", "tasks.py"):
        (tmp_path / name).write_text("raise SystemExit('the wrong module')")
    command = [
        sys.executable,
        "-m",
        "wec",
        "train",
        tickets_csv,
        "--members",
        "svm:words",
        "--json",
    ]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert run.stderr == "Text column: 'text'. Label column: 'label'.\n"
    with closing(sqlite3.connect(tmp_path / ".wec" / "prefect" / "prefect.db")) as database:
        states = database.execute("select state_name, count(*) from task_run group by 1").fetchall()
        assert database.execute("select * from log where message like 'Finished%'").fetchall()
    assert states == [("Completed", json.loads(run.stdout)["tasks_run"])]
    assert not proxy.heard


def test_it_listens_on_loopback_alone_and_ctrl_c_stops_everything(
    tickets_csv, tmp_path, monkeypatch
):
    (tmp_path / "sleeper.py").write_text(SLEEPER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("WEC_PLUGINS", "sleeper")
    command = psutil.Popen(
        [sys.executable, "-m", "wec", "train", tickets_csv, "--members", "sleeper:words"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        # A shell that starts the tests in the background leaves SIGINT ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        while not (tmp_path / "fitting").exists():
            assert command.poll() is None, command.stderr.read()
            time.sleep(0.1)
        (server,) = command.children(recursive=True)
        assert {address.ip for p in (command, server) for address in listening(p)} == {"127.0.0.1"}
        (address,) = listening(server)
        assert httpx.post(f"http://127.0.0.1:{address.port}/api/flows/filter").status_code == 401

        command.send_signal(signal.SIGINT)
        _, errors = command.communicate(timeout=120)
        assert command.returncode == 130
        assert "Traceback" not in errors
        assert not server.is_running()
    finally:
        with suppress(psutil.NoSuchProcess):
            command.kill()


def listening(process):
    return [c.laddr for c in process.net_connections() if c.status == psutil.CONN_LISTEN]
