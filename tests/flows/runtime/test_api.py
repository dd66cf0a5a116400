import os
import subprocess
import sys
from pathlib import Path

import pytest
from prefect import flow, get_client

from flows.reporting.events import emit
from flows.runtime import api


def test_a_run_that_is_interrupted_as_it_begins_gets_a_final_state(prefect_api, monkeypatch):
    begun = []

    def interrupted(flow, run, parameters):
        begun.append(run.id)
        raise KeyboardInterrupt

    monkeypatch.setattr(api, "run_flow", interrupted)
    with pytest.raises(KeyboardInterrupt):
        api.run_to_final_state(flow(lambda: None, name="brief"), {})
    with get_client(sync_client=True) as client:
        assert client.read_flow_run(begun[0]).state_name == "Crashed"


def test_a_brief_server_still_sends_notifications(prefect_api, new_listener, until):
    hook = new_listener()
    script = Path(__file__).parents[3] / "deployments" / "notify.py"
    environment = os.environ | prefect_api | {"WEBHOOK_URL": f"{hook.url}/hook"}
    subprocess.run([sys.executable, script], env=environment, check=True)
    emit("run.failed", "tickets", "It failed.")
    assert until(lambda: hook.heard, 60)[0] == "/hook"
    with get_client(sync_client=True) as client:
        for automation in client.read_automations():
            client.delete_automation(automation.id)
