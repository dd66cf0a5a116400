import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from wec import WECClassifier


@pytest.fixture(scope="session")
def markup_label():
    return '<img src=x onerror="document.title=1"> **billing** &amp;'


@pytest.fixture(scope="session")
def marked_up(tickets, markup_label):
    """A second model, in which `billing` has another name."""
    texts, labels = tickets
    return WECClassifier().fit(texts, [markup_label if x == "billing" else x for x in labels])


@pytest.fixture(scope="session")
def serving():
    """Runs the real command on a free port of loopback, and gives its address."""

    @contextmanager
    def serve(*arguments):
        command = [Path(sys.executable).with_name("wec"), "serve", *map(str, arguments)]
        with subprocess.Popen([*command, "--port=0"], stderr=subprocess.PIPE, text=True) as server:
            try:
                line = server.stderr.readline()
                address = re.search(r"http://127\.0\.0\.1:\d+", line)
                assert address, line
                yield address[0]
            finally:
                server.terminate()
            assert "Traceback" not in server.stderr.read()
            assert server.wait() == 143

    return serve
