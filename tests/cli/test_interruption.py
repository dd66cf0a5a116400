import subprocess
import sys

import pytest

PROGRAM = """
from wec.cli import app

def fail(prog_name):
    raise {error}

app.app = fail
app.main()
"""


@pytest.mark.parametrize(
    ("error", "status"),
    [
        ("RuntimeError('in __set_name__') from KeyboardInterrupt()", 130),
        ("TypeError('Error building a validator: KeyboardInterrupt: ')", 130),
        ("TypeError('a fault of ours')", 1),
    ],
)
def test_ctrl_c_is_quiet_even_when_a_library_wraps_it(error, status):
    command = [sys.executable, "-c", PROGRAM.format(error=error)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, "Traceback" in done.stderr) == (status, status == 1)
