import shutil
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from threading import Thread

import numpy as np
import pytest

from wec.bundle import pack, unpack
from wec.conditions import Conditions
from wec.deep import hub
from wec.errors import InputError, WecError

HAS_EXTRA = bool(find_spec("torch") and find_spec("transformers"))
# These import torch. The other files test what works without it, or skip by the fixture below.
collect_ignore = [] if HAS_EXTRA else ["test_encoder.py", "test_transformer.py", "test_ulmfit.py"]

TINY = "google/bert_uncased_L-2_H-128_A-2"
TOPICS = {
    "food": "bread cheese soup apple dinner rice butter cake",
    "sport": "football tennis goal coach match stadium race team",
    "weather": "rain snow storm wind cloud sunshine frost thunder",
}


@pytest.fixture(scope="session")
def extra():
    if not HAS_EXTRA:
        pytest.skip("the deep extra is not installed")


@pytest.fixture(scope="session")
def tiny(extra):
    """The hub's name of a two-layer BERT, downloaded."""
    try:
        hub.download(*hub.identify(TINY, None))
    except InputError:
        raise
    except WecError:
        pytest.skip("the Hugging Face hub cannot be reached")
    return TINY


@pytest.fixture
def tiny_folder(tiny, tmp_path):
    """A copy of that model, which a test may change."""
    return shutil.copytree(hub.download(*hub.identify(tiny, None)), tmp_path / "tiny")


@pytest.fixture(scope="session")
def topics():
    """Makes distinct texts on three topics, and their labels."""

    def make(count, seed=0):
        random = np.random.default_rng(seed)
        rows = {}
        while len(rows) < count:
            label = list(TOPICS)[len(rows) % len(TOPICS)]
            words = random.choice(TOPICS[label].split(), random.integers(3, 6))
            rows[f"the {' and '.join(words)}"] = label
        return list(rows), list(rows.values())

    return make


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    """ULMFiT's archives are unpacked into the test's folder. The hub's cache stays where it is."""
    if HAS_EXTRA:
        from huggingface_hub import constants

        monkeypatch.setenv("HF_HOME", constants.HF_HOME)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def serve(monkeypatch):
    """Serves a folder on loopback, and returns its address."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ExitStack() as stack:

        def start(folder):
            handler = partial(SimpleHTTPRequestHandler, directory=folder)
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), handler))
            Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
            stack.callback(server.shutdown)
            return f"http://127.0.0.1:{server.server_port}"

        yield start


class Interruption(Exception):
    pass


@dataclass
class Memory:
    """A checkpoint that can interrupt the fit once it has been written."""

    interrupt: bool = True
    saved: bytes | None = None
    writes: int = 0

    def read(self):
        return self.saved and unpack(self.saved)

    def write(self, bundle):
        self.saved, self.writes = pack(bundle), self.writes + 1
        if self.interrupt:
            raise Interruption


@pytest.fixture
def check_resumes():
    """Checks that a fit of three epochs, stopped after one, goes on to the same arrays."""

    def check(fit):
        expected, memory = fit(), Memory()
        with pytest.raises(Interruption):
            Conditions(checkpoint=memory).run(fit)
        memory.interrupt = False
        resumed = Conditions(checkpoint=memory).run(fit)
        assert memory.writes == 2  # after the first epoch and the second, once each
        assert all(np.array_equal(resumed[name], expected[name]) for name in expected)

    return check
