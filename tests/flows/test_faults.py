"""Separate workers and S3. Whatever goes wrong, the model is that of an undisturbed run."""

import errno
import json
import os
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from pathlib import Path

import numpy as np
import pytest
from distributed import Client, Security
from prefect import flow
from prefect.settings import temporary_settings

from flows.predict import predict
from flows.runtime.remote_cluster import remote_client
from flows.runtime.runner import FlowRunner
from flows.train import train
from tasks.provenance import library_versions
from wec import WECClassifier, WecError, load
from wec.model.file import read_model
from wec.store.leases import lease
from wec.store.store import Store
from wec.training.runner import Step
from wec.versions.history import History
from wec.versions.references import resolve

pytestmark = [pytest.mark.storage, pytest.mark.usefixtures("prefect_api", "gate")]

METHOD = {"members": "svm:words,gated:words", "folds": 2}
FITS = 3  # of `gated`


@pytest.fixture
def run(cluster, s3_store, tickets_csv):
    def run(data=tickets_csv, **more):
        return train(str(data), **{"store": s3_store, "cluster": cluster.address} | METHOD | more)

    return run


@pytest.fixture
def is_undisturbed(gate, tickets):
    texts = [text[:40] for text in tickets[0]]
    expected = WECClassifier(**METHOD).fit(*tickets).predict_proba(texts)
    (gate.folder / "fits").unlink()
    return lambda model: np.array_equal(load(model).predict_proba(texts), expected)


@pytest.fixture
def later(gate):
    with ThreadPoolExecutor() as pool:
        yield lambda *call, **options: pool.submit(copy_context().run, *call, **options)
        gate.open()


def test_a_truncated_artifact_is_made_again_and_matrices_stay_on_the_workers(
    run, s3_store, gate, is_undisturbed, monkeypatch
):
    read_here, read = [], Store.read_bytes
    monkeypatch.setattr(Store, "read_bytes", lambda s, at: read_here.append(at) or read(s, at))
    first = run()
    assert is_undisturbed(first["model"])
    assert {at.split("/")[-2] for at in read_here} == {
        "ingest",
        "find_copies",
        "split_folds",
        "learn_familiarity",
        "models",
    }

    store = Store.open(s3_store)
    for address in [*store.below("artifacts/assemble"), *store.below("artifacts/search")]:
        store.write_bytes(address, store.read_bytes(address)[:-100])
    model = first["model"].removeprefix(f"{s3_store}/")
    store.write_bytes(model, store.read_bytes(model)[:1000])
    for address in [
        *store.below("artifacts/validate"),
        *store.below("artifacts/learn_familiarity"),
    ]:
        store.remove(address)
    assert is_undisturbed(run()["model"])
    assert gate.fits() == FITS


def test_a_killed_client_refits_nothing_and_leaks_no_secret(
    run, cluster, s3_server, s3_store, gate, is_undisturbed, prefect_api, tickets_csv, tmp_path,
    background, until, records,
):  # fmt: skip
    store = Store.open(s3_store)
    command = [Path(sys.executable).with_name("wec"), "train", tickets_csv, "--store", s3_store]
    command += ["--cluster", cluster.address, *(f"--{k}={v}" for k, v in METHOD.items())]
    gate.close()
    with background(command, tmp_path, prefect_api | gate.env | {"WEC_DEBUG": "1"}) as client:
        gate.waiting()
        until(lambda: store.below("artifacts/fit_fold"))
    gate.open()
    until(lambda: store.below("artifacts/fit_all"))
    finished = store.below("artifacts/fit_fold") | store.below("artifacts/fit_all")

    state = run(return_state=True)
    result = state.result()
    assert is_undisturbed(result["model"])
    shown = records(state).tasks(result["tasks_run"] + result["tasks_cached"]).values()
    cached = {task["state"]["message"] for task in shown if task["state_name"] == "Cached"}
    assert cached >= set(finished)

    secret = s3_server.env["AWS_SECRET_ACCESS_KEY"]
    logs = [client.output(), *(worker.output() for worker in cluster.workers)]
    assert secret not in str([logs, list(shown), records(state).artifacts(), result])
    assert not any(secret.encode() in store.read_bytes(at) for at in store.below("models"))


def test_s3_down_for_ten_seconds(run, s3_server, gate, is_undisturbed, later):
    gate.close()
    running = later(run)
    gate.waiting()
    s3_server.down()
    try:
        gate.open()
        time.sleep(10)
        assert not running.done()
    finally:
        s3_server.up()
    assert is_undisturbed(running.result()["model"])
    assert gate.fits() == FITS


def test_two_runs_at_once_make_one_version(run, s3_store, gate, is_undisturbed, later):
    results = [each.result() for each in [later(run, name="n"), later(run, name="n")]]
    assert sorted(result["promotion"] for result in results) == ["current", "promoted"]
    assert History(Store.at(s3_store), "n").numbers() == [1]
    assert is_undisturbed(resolve("n", s3_store))


def test_a_broken_member_is_named_and_the_rest_stays_cached(run, gate, is_undisturbed, records):
    (gate.folder / "broken").touch()
    state = run(return_state=True, name="n")
    assert "fit gated:words on all rows" in state.message
    event = records(state).event("wec.run.failed")
    assert event["resource"]["prefect.resource.name"] == "n"
    assert "this member is broken" in event["payload"]["message"]

    (gate.folder / "broken").unlink()
    result = run()
    assert is_undisturbed(result["model"])
    assert result["tasks_cached"] >= 3


def test_batch_scoring_from_s3_to_s3(cluster, s3_store, model_path, classifier, tickets):
    store = Store.open(s3_store)
    texts = [" ".join(text.split()) for text in tickets[0][:30]]
    for part in range(2):
        store.write_bytes(f"in/{part}.txt", "\n".join(texts[part * 15 :][:15]).encode())
    out = store.uri("out.jsonl")
    predict(str(model_path), store.uri("in/*.txt"), out, store=s3_store, cluster=cluster.address)
    rows = map(json.loads, store.read_bytes("out.jsonl").splitlines())
    assert [row["prediction"] for row in rows] == classifier.predict(texts).tolist()


def test_a_full_disk_leaves_the_current_model(write_tickets, tmp_path, monkeypatch):
    settings = METHOD | {"store": str(tmp_path / "store"), "name": "n"}
    train(write_tickets("old.csv", slice(300)), **settings)
    current = Path(resolve("n", settings["store"]))
    before, sync = current.read_bytes(), os.fsync

    def sync_until_full(descriptor):
        if any(current.parent.glob(".*.part")):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        sync(descriptor)

    monkeypatch.setattr(os, "fsync", sync_until_full)
    with pytest.raises(WecError, match="No space is left on the disk of"):
        train(write_tickets("new.csv"), **settings)
    assert Path(resolve("n", settings["store"])).read_bytes() == before
    assert list(current.parent.glob("*.wec")) == [current]
    assert read_model(str(current))


def test_a_store_that_workers_cannot_see_is_named(run):
    with pytest.raises(WecError, match=r"worker tcp://.* does not see the store memory://"):
        run(store="memory://this-process-alone")


def test_another_version_on_a_worker_is_named(run, monkeypatch):
    monkeypatch.setitem(library_versions(), "wec", "0.0.1")
    with pytest.raises(WecError, match=r"worker tcp://.* has wec .*this machine has 0\.0\.1"):
        run()


def test_an_api_that_workers_cannot_reach_is_named(cluster, s3_store):
    store = Store.open(s3_store)
    with socket.socket() as deaf, lease(store) as note:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/api"
        with (
            temporary_settings({"api.url": url}),
            pytest.raises(WecError, match=f"worker .* Cannot reach the Prefect API at {url}"),
            remote_client(cluster.address, store, note),
        ):
            pass


def test_an_unreachable_cluster_is_named(run, monkeypatch):
    monkeypatch.setattr("flows.runtime.remote_cluster._CONNECT_SECONDS", 0.5)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(WecError, match=r"Cannot reach the Dask cluster tcp://127\.0\.0\.1"):
            run(cluster=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


@pytest.mark.skipif("WEED" in os.environ, reason="SeaweedFS makes a bucket on its first write")
def test_a_missing_bucket_is_named(run):
    with pytest.raises(WecError, match="s3://no-such-bucket"):
        run(store="s3://no-such-bucket/store")


def gpu_steps(store, address):
    from look import look_around

    @flow(persist_result=False)
    def steps():
        with FlowRunner(Store.open(store), address) as runner:
            looks = [Step(look_around, "look", gpu=True, number=n) for n in range(3)]
            runner.run(*looks)
            return list(map(runner.result, looks))

    return steps()


def test_gpu_steps_go_to_the_gpu_worker_and_use_one_thread(cluster, s3_store):
    seen = gpu_steps(s3_store, cluster.address)
    assert {each["pid"] for each in seen} == {cluster.workers[0].pid}
    assert {threads for each in seen for threads in each["threads"]} == {1}


def test_gpu_steps_take_turns_on_the_local_cluster(tmp_path):
    spans = sorted(each["span"] for each in gpu_steps(str(tmp_path), None))
    moments = [moment for span in spans for moment in span]
    assert moments == sorted(moments)


def test_a_worker_killed_mid_fit(run, gate, is_undisturbed, later):
    gate.close()
    running = later(run)
    gate.waiting().kill()
    gate.open()
    assert is_undisturbed(running.result()["model"])


def test_gpu_steps_run_anywhere_if_nobody_has_a_gpu(shared_cluster, s3_store):
    shared_cluster.fill()
    with Client(shared_cluster.address, set_as_default=False) as client:
        shared_cluster.workers[0].kill()
        while len(client.nthreads()) > 1:
            time.sleep(0.1)
    seen = gpu_steps(s3_store, shared_cluster.address)
    assert {each["pid"] for each in seen} == {shared_cluster.workers[1].pid}


@pytest.mark.slow
def test_a_tls_cluster(
    new_cluster, s3_server, s3_store, gate, is_undisturbed, wec, prefect_api, tickets_csv, tmp_path
):
    security = Security.temporary()
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    certificate.write_text(security.tls_ca_file)
    key.write_text(security.tls_client_key)
    prefix = "DASK_DISTRIBUTED__COMM__"
    env = {f"{prefix}TLS__CA_FILE": str(certificate), f"{prefix}REQUIRE_ENCRYPTION": "True"}
    for role in ("CLIENT", "SCHEDULER", "WORKER"):
        env[f"{prefix}TLS__{role}__CERT"] = str(certificate)
        env[f"{prefix}TLS__{role}__KEY"] = str(key)
    env |= s3_server.env | gate.env
    with new_cluster(tmp_path, env, "tls") as secure:
        arguments = ["--store", s3_store, "--cluster", secure.fill().address, "--json"]
        arguments += [f"--{name}={value}" for name, value in METHOD.items()]
        done = wec("train", tickets_csv, *arguments, env=env | prefect_api)
    assert done.returncode == 0, done.stderr
    assert is_undisturbed(json.loads(done.stdout)["model"])
