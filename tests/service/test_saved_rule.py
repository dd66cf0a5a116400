from copy import copy
from dataclasses import replace

from fastapi.testclient import TestClient

from wec.model.file import write_model
from wec.service.app import create_app
from wec.service.watcher import Watcher

TEXTS = ["I was charged twice, please refund the payment", "please help", "my order"]


def test_the_saved_rule_is_served_and_an_unmet_one_is_not(classifier, tmp_path):
    path, said = tmp_path / "m.wec", []
    rule = {"min_recall": {"billing": 0.8}, "min_confidence": 0.95}
    copy(classifier).set_params(**rule).save(path)
    watcher = Watcher(str(path), None, 1, said.append)
    watcher.refresh()
    client = TestClient(create_app(watcher, None, 2**20), "http://127.0.0.1")

    def rows(**options):
        return client.post("/predict", json={"texts": TEXTS, **options}).json()["predictions"]

    expected = classifier.label(TEXTS, **rule)["prediction"]
    assert None in expected
    assert [row["prediction"] for row in rows()] == expected
    assert all(row["prediction"] for row in rows(saved_rule=False))
    first = rows(scores=True, min_class_precision=0.5)[0]
    assert first["probabilities"]["billing"] == first["confidence"]
    assert client.get("/model").json()["rule"] == rule

    training = classifier.model_.training
    unmet = training | {"settings": training["settings"] | {"min_precision": 0.999}}
    write_model(replace(classifier.model_, training=unmet), str(path))
    watcher.check()
    assert "Still serving" in said[0] and "cannot be met" in said[0]
    assert [row["prediction"] for row in rows()] == expected
