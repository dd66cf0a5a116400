from distributed.comm import inproc

from flows.runtime.local_cluster import local_client


def test_the_worker_outlasts_a_sleep_of_the_machine():
    async def wake_after_an_hour(dask_scheduler):
        for worker in dask_scheduler.workers.values():
            worker.last_seen -= 3600
        if check := dask_scheduler.periodic_callbacks.get("worker-ttl"):
            await check.callback()
        return len(dask_scheduler.workers)

    with local_client({}) as client:
        assert client.run_on_scheduler(wake_after_an_hour) == 1


def test_it_looks_up_no_route_to_the_outside(monkeypatch):
    monkeypatch.setattr(inproc.global_manager, "_ip", None)
    monkeypatch.setattr(inproc, "get_ip", lambda: "the outer address")
    with local_client({}) as client:
        assert client.scheduler.address.startswith("inproc://127.0.0.1/")
