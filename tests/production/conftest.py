"""Real servers on loopback. With WEED naming SeaweedFS's binary, it stands in for moto."""

import asyncio
import csv
import os
import random
import secrets
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import pytest
import s3fs

BIN = Path(sys.executable).parent
PLUGINS = Path(__file__).with_name("plugins")


def pytest_configure(config):
    config.addinivalue_line("markers", "storage: uses an S3 server, which WEED can choose")
    config.addinivalue_line("markers", "slow: runs only with SLOW_TESTS=1")


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and os.environ.get("SLOW_TESTS") != "1":
        pytest.skip("set SLOW_TESTS=1")


def _until(find, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return found


@pytest.fixture(scope="session")
def until():
    """Polls a function until it returns something true, and returns that."""
    return _until


@contextmanager
def _process(command, folder, env=None):
    folder.mkdir(parents=True, exist_ok=True)
    log = folder / f"{secrets.token_hex(4)}.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env=os.environ | {"PWD": str(folder)} | (env or {}),
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            # A test runner in the background would hand on its indifference to Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    process.output = log.read_text
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            for child in psutil.Process(process.pid).children(recursive=True):
                child.kill()
        process.kill()
        process.wait()


@pytest.fixture(scope="session")
def background():
    """A context that runs a command in a folder, and kills it with its children at the end."""
    return _process


def _free_ports(count):
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in held]


class Relay:
    """Passes connections on to a port, until it is taken down."""

    def __init__(self, target):
        self._target, self._writers = target, set()
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self.port = _free_ports(1)[0]
        self.up()

    def up(self):
        self._server = self._call(asyncio.start_server(self._join, "127.0.0.1", self.port))

    def down(self):
        async def close():
            self._server.close()
            for writer in self._writers:
                writer.transport.abort()

        self._call(close())

    def _call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _join(self, reader, writer):
        async def copy(source, sink):
            self._writers.add(sink)
            with suppress(OSError):
                while data := await source.read(2**18):
                    sink.write(data)
                    await sink.drain()
            self._writers.discard(sink)
            sink.close()

        with suppress(OSError):
            answers, questions = await asyncio.open_connection("127.0.0.1", self._target)
            await asyncio.gather(copy(reader, questions), copy(answers, writer))
        writer.close()


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    folder, (port, *others) = tmp_path_factory.mktemp("s3"), _free_ports(8)
    keys = {"AWS_ACCESS_KEY_ID": "tests", "AWS_SECRET_ACCESS_KEY": secrets.token_hex(16)}
    command = [BIN / "moto_server", "--host", "127.0.0.1", "--port", port]
    if weed := os.environ.get("WEED"):
        parts = [f"{p}.port{k}" for p in ("master", "volume", "filer") for k in ("", ".grpc")]
        command = [weed, "server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
        command += ["-s3", f"-s3.port={port}", "-s3.port.iceberg=0", "-master.telemetry=false"]
        command += ["-master.volumeSizeLimitMB=256", "-volume.max=40"]
        command += [f"-{p}={n}" for p, n in zip([*parts, "s3.port.grpc"], others, strict=True)]

    def is_ready():
        with suppress(Exception):
            socket.create_connection(("127.0.0.1", port)).close()
            filesystem.makedirs("wec", exist_ok=True)
            filesystem.pipe_file("wec/ready", b"yes")
            return True

    with _process(command, folder, keys):
        filesystem = s3fs.S3FileSystem(
            endpoint_url=f"http://127.0.0.1:{port}",
            key=keys["AWS_ACCESS_KEY_ID"],
            secret=keys["AWS_SECRET_ACCESS_KEY"],
            use_listings_cache=False,
        )
        _until(is_ready, 90)
        relay = Relay(port)
        relay.env = keys | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{relay.port}"}
        yield relay
        relay.down()


@pytest.fixture
def s3_store(s3_server, monkeypatch):
    """The URI of an empty store."""
    for name, value in s3_server.env.items():
        monkeypatch.setenv(name, value)
    s3fs.S3FileSystem.clear_instance_cache()
    yield f"s3://wec/{secrets.token_hex(4)}"
    s3fs.S3FileSystem.clear_instance_cache()


class Gate:
    def __init__(self, folder):
        self.folder = folder
        path = os.pathsep.join(filter(None, [str(PLUGINS), os.environ.get("PYTHONPATH")]))
        self.env = {"GATE": str(folder), "WEC_PLUGINS": "gated", "PYTHONPATH": path}

    def close(self):
        (self.folder / "closed").touch()

    def open(self):
        (self.folder / "closed").unlink(missing_ok=True)

    def waiting(self):
        """The process that is stuck in its fit, once there is one."""
        note = _until(lambda: next(self.folder.glob("waiting-*"), None))
        return psutil.Process(int(note.name.partition("-")[2]))

    def fits(self):
        return len((self.folder / "fits").read_text().split())


@pytest.fixture(scope="session")
def shared_gate(tmp_path_factory):
    return Gate(tmp_path_factory.mktemp("gate"))


@pytest.fixture
def gate(shared_gate, monkeypatch):
    """Controls the learner `gated`, in this process and in those that get its `env`."""
    for path in shared_gate.folder.iterdir():
        path.unlink()
    monkeypatch.syspath_prepend(PLUGINS)
    for name in ("GATE", "WEC_PLUGINS"):
        monkeypatch.setenv(name, shared_gate.env[name])
    yield shared_gate
    shared_gate.open()


class Dask(ExitStack):
    """A scheduler and two workers, each in a folder of its own. The first declares a GPU."""

    def __init__(self, folder, env, protocol="tcp"):
        super().__init__()
        self._folder, self._env, self.workers = folder, env, [None, None]
        port = _free_ports(1)[0]
        self.address = f"{protocol}://127.0.0.1:{port}"
        self._private = ["--host", "127.0.0.1", "--protocol", protocol, "--no-dashboard"]
        self._private += ["--dashboard-address", "127.0.0.1:0"]
        self._start("scheduler", "scheduler", "--port", port)

    def fill(self):
        """Start the workers that are missing."""
        for place, worker in enumerate(self.workers):
            if worker is None or worker.poll() is not None:
                options = ["--nthreads", 1, "--no-nanny", "--resources", f"GPU={1 - place}"]
                self.workers[place] = self._start(f"w{place}", "worker", self.address, *options)
        _until(lambda: all("Registered to" in worker.output() for worker in self.workers))
        return self

    def _start(self, name, *arguments):
        command = [BIN / "dask", *arguments, *self._private]
        return self.enter_context(_process(command, self._folder / name, self._env))


@pytest.fixture(scope="session")
def new_cluster():
    return Dask


@pytest.fixture(scope="module")
def shared_cluster(s3_server, shared_gate, tmp_path_factory):
    with Dask(tmp_path_factory.mktemp("dask"), s3_server.env | shared_gate.env) as cluster:
        yield cluster


@pytest.fixture
def cluster(shared_cluster):
    return shared_cluster.fill()


@pytest.fixture
def write_tickets(tickets, tmp_path):
    """Writes some rows of the bundled example, perhaps with their labels scrambled."""

    def write(name, rows=slice(None), scrambled=False):
        texts, labels = (column[rows] for column in tickets)
        if scrambled:
            random.Random(0).shuffle(labels)
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *zip(texts, labels, strict=True)])
        return str(tmp_path / name)

    return write


class Records:
    """What the Prefect server shows of one flow run."""

    def __init__(self, state):
        self.id = state.state_details.flow_run_id

    def artifacts(self):
        found = self._ask("/artifacts/filter", artifacts={"flow_run_id": {"any_": [str(self.id)]}})
        return {each["key"]: each["data"] for each in found}

    def tasks(self, count):
        def finished():
            found = self._ask("/task_runs/filter", flow_runs={"id": {"any_": [str(self.id)]}})
            return len(found) >= count and all(each["end_time"] for each in found) and found

        return {each["name"]: each for each in _until(finished)}

    def event(self, name):
        run = {"id": [f"prefect.flow-run.{self.id}"]}
        wanted = {"event": {"name": [name]}, "any_resource": run}
        return _until(lambda: self._ask("/events/filter", filter=wanted)["events"], 60)[0]

    def _ask(self, path, **query):
        from prefect import get_client

        with get_client(sync_client=True) as client:
            return client.request("POST", path, json=query).json()


@pytest.fixture(scope="session")
def records():
    return Records
