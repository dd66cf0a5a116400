import pytest

from flows.predict import predict
from flows.train import train
from wec.settings.method import Settings
from wec.settings.run import changed


@pytest.mark.parametrize(
    ("flow", "first"), [(train, ["data", "text", "label"]), (predict, ["model", "data", "out"])]
)
def test_the_form_starts_with_the_common_fields_and_explains_each(flow, first):
    fields = flow.parameters.properties
    assert sorted(fields, key=lambda name: fields[name]["position"])[:3] == first
    assert all(field["description"] for field in fields.values())
    assert fields["data"]["title"] == "Data files (data)"


def test_the_forms_swarm_leaves_the_presets_values_alone():
    fields = train.parameters.definitions["Swarm"]["properties"]
    untouched = {name: field.get("default") for name, field in fields.items()}
    assert Settings.of({"swarm": untouched}).swarm == Settings.of({}).swarm
    assert Settings.of({"swarm": untouched | {"iterations": 3}}).swarm.particles == 16
    assert changed({"swarm": untouched}, {}) == []
