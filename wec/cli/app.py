"""The `wec` command. Commands import lazily, to keep each start short."""

import io
import os
import pkgutil
import sys
from typing import Annotated, NoReturn

import typer

from wec.cli import commands
from wec.cli.signals import StopSignals
from wec.cli.terminal import print_notes
from wec.errors import WecError
from wec.model.release import __version__
from wec.store.proxies import bypass_proxy_for_loopback
lazy from flows.runtime.local_server import head_start

_RUN_A_FLOW = {"audit", "batch", "benchmark", "train"}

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
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Turn a file of labelled texts into a classifier."""
    if context.invoked_subcommand in _RUN_A_FLOW and not os.environ.get("PREFECT_API_URL"):
        context.with_resource(head_start())


def main() -> None:
    signals = StopSignals()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a label may be foreign to the locale
    try:
        bypass_proxy_for_loopback()
        app(prog_name="wec")
    except BaseException as error:
        # A library may turn an interruption into an error of its own, or into a normal exit.
        if number := signals.received():
            _leave(128 + number)
        if isinstance(error, SystemExit):
            _leave(int(error.code or 0))
        if not isinstance(error, WecError | OSError | MemoryError):
            raise
        print_notes(f"Error: {_describe(error)}")
        _leave(1)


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
