"""Run files, and the container files. Those are only read, as no container engine runs here."""

import re
from datetime import timedelta
from pathlib import Path
from pkgutil import resolve_name

import pytest
import yaml

from wec import InputError
from wec.cli.deployments import deployments_of
from wec.settings.run import Run
from wec.settings.run_file import read_run_file

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "deployments"


def test_the_bundled_run_files():
    found = deployments_of(sorted(map(str, FOLDER.glob("runs/*.yaml"))), None)
    sets = {"tickets", "reuters8", "newsgroups4", "deception", "agnews", "dbpedia"}
    by_name = {deployment.full_name: deployment for deployment in found}
    assert set(by_name) == {f"train/{name}" for name in sets} | {"predict/label-tickets"}
    assert by_name["train/tickets"].schedules[0].schedule.cron == "0 2 * * *"
    assert by_name["predict/label-tickets"].parameters["model"] == "tickets"
    assert "members" not in by_name["train/reuters8"].parameters  # a rerun's preset decides them
    assert all(resolve_name(each.entrypoint).name == each.flow_name for each in found)


def test_a_run_file_with_a_schedule_also_serves_wec_train():
    run = Run.of(read_run_file(str(FOLDER / "runs/tickets.yaml")))
    assert (run.name, run.data) == ("tickets", (str(ROOT / "examples/tickets.csv"),))


def test_an_interval_and_typed_parameters(tmp_path):
    path = tmp_path / "My run.yaml"
    path.write_text("data: d.csv\nfolds: 3\nschedule: 6h\nswarm: {iterations: 4}\npromote: no")
    (found,) = deployments_of([str(path)], str(tmp_path / "store"))
    assert found.schedules[0].schedule.interval == timedelta(hours=6)
    assert found.parameters == {
        "data": [str(tmp_path / "d.csv")],
        "folds": 3,
        "swarm": {"iterations": 4},
        "promote": False,
        "name": "My-run",
        "store": str(tmp_path / "store"),
    }


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("schedule: nightly", "Bad schedule 'nightly'"),
        ("schedule: 0s", "Bad schedule '0s'"),
        ("schedule: 0 2 * * *\ntimezone: Mars/Base", "Unknown time zone"),
        ("flow: fit", "Unknown flow 'fit'"),
        ("flow: predict", "'model' is missing"),
        ("presett: fast", "Did you mean 'preset'"),
        ("name: a/b", "cannot be a model's name"),
        ("schedule: */5 * * * *", "not valid YAML: .*line 2"),
        ("", "Two run files describe train/run"),
    ],
)
def test_a_bad_run_file_is_named(tmp_path, lines, message):
    (tmp_path / "run.yaml").write_text(f"data: d.csv\n{lines}")
    with pytest.raises(InputError, match=message):
        deployments_of([str(tmp_path / "run.yaml")] * 2, None)


def test_the_work_pool_file_names_real_flows_and_parameters():
    for each in yaml.safe_load((FOLDER / "prefect.yaml").read_text())["deployments"]:
        schema = resolve_name(each["entrypoint"]).parameters
        assert set(schema.required) <= set(each["parameters"]) <= set(schema.properties)
        assert (ROOT / each["parameters"]["data"]).is_file()


def test_the_services_need_secrets_and_publish_on_loopback_alone():
    text = (FOLDER / "compose.yaml").read_text()
    services = yaml.safe_load(text)["services"]
    optional = {variable for variable in re.findall(r"\$\{(.*?)\}", text) if ":?" not in variable}
    assert optional == {"WORKER_MEMORY_GB:-4"}
    secrets = [
        value
        for service in services.values()
        for name, value in service.get("environment", {}).items()
        if re.search("PASSWORD|KEY|AUTH|CONNECTION_URL", name)
    ]
    assert secrets and all("${" in value for value in secrets)
    ports = {name: service["ports"] for name, service in services.items() if "ports" in service}
    assert ports == {"prefect": ["127.0.0.1:4200:4200"], "s3": ["127.0.0.1:8333:8333"]}
    assert {n for each in services.values() for n in each.get("depends_on", [])} <= set(services)


def test_a_worker_knows_its_containers_memory_limit():
    worker = yaml.safe_load((FOLDER / "compose.yaml").read_text())["services"]["worker"]
    told = worker["command"][worker["command"].index("--memory-limit") + 1]
    limit = worker["deploy"]["resources"]["limits"]["memory"]
    assert told == limit.removesuffix("g") + "GiB"  # Docker's g is binary


def test_the_image_copies_files_that_exist_and_drops_root():
    lines = [line.split() for line in (FOLDER / "Dockerfile").read_text().splitlines()]
    copied = [word for line in lines if line[:1] == ["COPY"] for word in line[1:-1]]
    admitted = (FOLDER / "Dockerfile.dockerignore").read_text().split()
    for source in (word for word in copied if not word.startswith("--")):
        assert (ROOT / source).exists() and f"!{source}" in admitted
    assert ["USER", "wec"] in lines
