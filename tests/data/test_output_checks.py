"""No output replaces an input, and one that cannot be written is refused at once."""

import os
from pathlib import Path

import pytest
from typer.testing import CliRunner

from wec.cli.app import app
from wec.cli.deployments import deployments_of
from wec.data.output_checks import check_output
from wec.errors import InputError
from wec.store.store import Store

STORED = f"kept/models/{'ab' * 16}.wec"


@pytest.fixture
def refusal(tmp_path, monkeypatch, save, model_path):
    """Runs a command that must fail, and must leave every file as it was."""
    monkeypatch.chdir(tmp_path)
    Store.open("kept")
    for name in ("d.csv", "sets/d.csv", "m.report.html"):
        save("text,label\nhi there,a\ngood bye,b\n", name)
    for name in ("run.yaml", "run.json", "results/report.md"):
        save('{"seed": 1}', name)
    for name in ("m.wec", STORED):
        save(model_path.read_bytes(), name)
    save("a,b\n", "map.csv")
    save("1 1 1\n1 1\n", "c.mat")
    save("a\n", "c.mat.rclass")

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def run(command):
        before = files()
        error = CliRunner().invoke(app, command.split()).exception
        assert isinstance(error, InputError) and files() == before
        return str(error)

    return run


@pytest.mark.parametrize(
    "command",
    [
        "train d.csv --config run.yaml -o run.yaml",
        "train d.csv --config run.json -o run.json",
        "train d.csv -o run.yaml",
        "train d.csv --label-map ma*.csv -o map.csv",
        "train c.mat -o c.mat.rclass",
        "train d.csv --test m.report.html -o m.wec",
        "train d.csv --store new -o new",
        f"train d.csv -o {STORED}",
        "train d.csv -o kept/prefect/prefect.db",
        "audit d.csv --config run.json -o run.json",
        "audit d.csv -o kept/names/n/versions/1.json",
        "benchmark wec --data sets --config results/report.md -o results",
        "batch m.wec d.csv -o d.csv",
        "predict m.wec d.csv -o kept/names/n/promotions/1.json",
        "report m.wec --test c.mat -o c.mat.rclass",
        "report m.wec -o m.wec",
        f"models export m.wec -o {STORED}",
    ],
)
def test_no_output_replaces_an_input(refusal, command):
    assert "would overwrite" in refusal(command)


@pytest.mark.parametrize(
    "command",
    [
        "train d.csv",
        "audit d.csv",
        "benchmark wec --data sets",
        "batch m.wec d.csv",
        "predict m.wec d.csv",
        "report m.wec",
        "models export m.wec",
    ],
)
def test_a_file_in_place_of_a_folder(refusal, command):
    assert refusal(f"{command} -o map.csv/new/out.csv").startswith("Cannot write")


def test_a_deployment_may_not_write_to_its_run_file(save):
    with pytest.raises(InputError, match="would overwrite"):
        deployments_of([save('{"data": "d.csv", "out": "run.json"}', "run.json")], None)


def test_a_folder_without_permission(tmp_path):
    tmp_path.chmod(0o500)
    folder = "/proc" if os.access(tmp_path, os.W_OK) else tmp_path  # root may write elsewhere
    with pytest.raises(InputError, match="Cannot write"):
        check_output(f"{folder}/new/m.wec", [])


def test_a_sound_output_passes_and_nothing_is_made(tmp_path, save):
    own = save("mine", f"models/{'ab' * 16}.wec")
    for output in (own, f"{tmp_path}/new/m.wec", "/dev/stdout", os.devnull):
        check_output(output, [])
    assert set(tmp_path.rglob("*")) == {Path(own), Path(own).parent}
