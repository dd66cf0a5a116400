import signal
import subprocess
import sys

import pytest

PROGRAM = """
import signal, sys, time
signal.signal(signal.SIGINT, signal.default_int_handler)
from wec.cli import app

def stop():
    signal.raise_signal({number})

def wrapped():
    try:
        stop()
    except BaseException:
        raise TypeError("Error building a validator") from None

def taken_over():
    signal.signal({number}, lambda *_: sys.exit(0))
    stop()

def in_a_finalizer():
    type("Thing", (), dict(__del__=lambda self: stop()))()
    time.sleep(30)
    print("went on")

def swallowed():
    try:
        stop()
    except BaseException:
        pass
    time.sleep(30)
    print("went on")

def twice():
    try:
        stop()
    finally:
        stop()
        print("cleaned up")

def faulty():
    raise TypeError("a fault of ours")

app.app = lambda prog_name: {case}()
app.main()
"""


def run(case, number):
    command = [sys.executable, "-c", PROGRAM.format(case=case, number=int(number))]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("case", ["wrapped", "taken_over", "in_a_finalizer", "swallowed", "twice"])
def test_a_signal_ends_the_command_quietly_whatever_a_library_does(case, number):
    done = run(case, number)
    assert (done.returncode, done.stderr) == (128 + number, "")
    assert done.stdout == ("cleaned up\n" if case == "twice" else "")


def test_a_fault_of_our_own_keeps_its_traceback():
    done = run("faulty", signal.SIGINT)
    assert done.returncode == 1 and "Traceback" in done.stderr
