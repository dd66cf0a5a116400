"""The `wec` command. Commands import lazily, to keep each start short."""

import io
import os
import pkgutil
import signal
import sys
import traceback
from typing import Annotated, NoReturn

import typer

from wec.cli import commands
from wec.cli.terminal import print_notes
from wec.errors import WecError
from wec.model.release import __version__

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for name in (module.name for module in pkgutil.iter_modules(commands.__path__)):
    command = pkgutil.resolve_name(f"{commands.__name__}.{name}:{name}")
    if isinstance(command, typer.Typer):
        app.add_typer(command, name=name)
    else:
        app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"wec {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Turn a file of labelled texts into a classifier."""


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as on Ctrl-C
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a label may be foreign to the locale
    try:
        app(prog_name="wec")
    except SystemExit as stop:
        _leave(int(stop.code or 0))
    except KeyboardInterrupt:
        _leave(130)
    except (WecError, OSError, MemoryError) as error:
        print_notes(f"Error: {_describe(error)}")
        _leave(1)
    except Exception as error:
        # A library that is interrupted as it loads may raise an error of its own that quotes ours.
        if "KeyboardInterrupt" in "".join(traceback.format_exception(error, limit=0)):
            _leave(130)
        raise


def _describe(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "Out of memory. Use fewer rows or members, or a larger machine."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return " ".join(str(error).splitlines())


def _leave(status: int) -> NoReturn:
    """Exit without waiting for an interrupted fit's thread, or for Python to unload libraries."""
    try:
        sys.stdout.flush()
    except OSError as error:
        if not isinstance(error, BrokenPipeError) and status == 0:
            print_notes(f"Error: {_describe(error)}")
        status = status or 1
    os._exit(status)
