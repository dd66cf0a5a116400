import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["fixtures.browser", "fixtures.files", "fixtures.servers", "fixtures.tiny_models"]

ROOT = Path(__file__).parents[1]
TICKETS = ROOT / "examples" / "tickets.csv"

# Tests reach nothing but servers of their own, whatever the developer has configured.
for name in [name for name in os.environ if name.startswith(("PREFECT_", "AWS_", "WEC_"))]:
    del os.environ[name]
os.environ.update(
    DO_NOT_TRACK="1",
    AWS_EC2_METADATA_DISABLED="true",
    AWS_ACCESS_KEY_ID="test",
    AWS_SECRET_ACCESS_KEY="test",
    PREFECT_PROFILES_PATH=os.devnull,
    # Subprocesses include pip and other programs, whose own deprecations are not our fault.
    PYTHONWARNINGS=r"error::FutureWarning,error::DeprecationWarning:/(wec|flows|tasks)\b/",
)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def tickets_csv():
    return TICKETS


@pytest.fixture(scope="session")
def tickets():
    """The bundled example, as texts and labels."""
    with TICKETS.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return [row["text"] for row in rows], [row["label"] for row in rows]


@pytest.fixture(scope="session")
def classifier(tickets):
    """The default preset, fitted on the bundled example. Shared: do not change it."""
    from wec import WECClassifier

    return WECClassifier().fit(*tickets)


@pytest.fixture(scope="session")
def model_path(classifier, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "tickets.wec"
    classifier.save(path)
    return path


@pytest.fixture(scope="session")
def prefect_api(tmp_path_factory):
    """One real Prefect server for all tests. Flows in this process use it, and so do commands
    that are given the environment variables which this returns."""
    from prefect.settings import get_current_settings

    from flows.runtime.api import prefect_api

    with prefect_api(tmp_path_factory.mktemp("prefect"), local_workers=True):
        api = get_current_settings().api
        secret = api.auth_string.get_secret_value()
        yield {"PREFECT_API_URL": api.url, "PREFECT_API_AUTH_STRING": secret}


@pytest.fixture
def wec(tmp_path):
    """Runs the real command in the test's own folder."""

    def run(*arguments, env=None, stdin=None):
        return subprocess.run(
            [Path(sys.executable).with_name("wec"), *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | (env or {}),
            input=stdin,
            capture_output=True,
            text=True,
            timeout=300,
        )

    return run
