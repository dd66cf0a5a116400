import time
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from threading import Barrier

import httpx

from wec import load
from wec.model.file import to_bundle
from wec.service.watcher import Watcher
from wec.store.store import Store
from wec.versions.history import History, Version

SURE = "I was charged twice, please refund the payment"


def test_a_promotion_drops_no_request(serving, classifier, marked_up, markup_label, tmp_path):
    store = Store.open(str(tmp_path / "store"))
    history, versions = History(store, "tickets"), []
    for address, model in [("models/old.wec", classifier), ("models/new.wec", marked_up)]:
        store.write(address, to_bundle(model.model_))
        versions.append(history.add(Version(address, "", 0, [], {}, {}, {}, None)))
    history.promote(versions[0], None)
    all_answered = Barrier(9, timeout=60)

    def client(address):
        seen, deadline = [], time.monotonic() + 60
        with httpx.Client(timeout=60, trust_env=False, verify=False) as http:
            while seen.count(markup_label) < 5 and time.monotonic() < deadline:
                response = http.post(f"{address}/predict", json={"text": SURE})
                seen.append(response.raise_for_status().json()["prediction"])
                if len(seen) == 1:
                    all_answered.wait()
        return [label for label, _ in groupby(seen)]

    with (
        serving("tickets", "--store", store.root, "--poll", 0.1) as address,
        ThreadPoolExecutor(8) as pool,
    ):
        seen = pool.map(client, [address] * 8)
        all_answered.wait()
        history.promote(versions[1], history.last_promotion())
        assert list(seen) == [["billing", markup_label]] * 8
    assert load("tickets", store.root).predict([SURE]) == [markup_label]
    assert load("tickets@1", store.root).predict([SURE]) == ["billing"]


def test_a_file_that_does_not_open_leaves_the_old_model(classifier, marked_up, tmp_path):
    path, said = tmp_path / "m.wec", []
    classifier.save(path)
    watcher = Watcher(str(path), None, 1, said.append)
    assert watcher.refresh()
    assert not watcher.refresh()
    old = watcher.current
    for spoil in (lambda: path.write_bytes(b"half a model"), path.unlink):
        spoil()
        watcher.check()
        watcher.check()
        assert watcher.current is old
    assert len(said) == 2
    assert "is damaged" in said[0]
    assert "no model file" in said[1]
    marked_up.save(path)
    watcher.check()
    assert watcher.current.labeller.model.classes == marked_up.model_.classes
    assert watcher.current.fingerprint != old.fingerprint
