import pytest
from prefect import flow, get_client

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
