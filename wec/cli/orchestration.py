"""Runs a flow for a command: with a server if none is configured, a progress bar and no noise."""

import gc
import logging
import os
import shlex
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

lazy from prefect.settings import get_current_settings

from wec.cli.terminal import print_notes, progress_bar
from wec.store.proxies import LOOPBACK
from wec.store.store import DEFAULT_STORE, Store, default_store
lazy from flows.reporting.progress import on_progress
lazy from flows.runtime.api import prefect_api, run_to_final_state
lazy from flows.runtime.local_server import PASSWORD
lazy from flows.runtime.warm_up import warm_up


def run_flow(name: str, parameters: dict[str, Any], store: str, cluster: str | None) -> Any:
    """`name` is `module:flow`. It is imported while the server starts."""
    _silence_libraries()
    home = prefect_home(store)

    with progress_bar("starting") as report:
        gc.disable()  # these imports make a million lasting objects, and no garbage

        with prefect_api(home, local_workers=cluster is None, meanwhile=partial(warm_up, name)):
            flow = resolve_name(name)
            gc.freeze()
            gc.enable()
            on_progress.set(report)
            return run_to_final_state(flow, parameters)


@contextmanager
def lasting_api(store: str | None, port: int) -> Iterator[tuple[str, bool]]:
    """The configured API, or the store's own with the UI. Yields its page, and which it is."""
    home = prefect_home(store or default_store())
    with prefect_api(home, local_workers=False, port=port) as is_private:
        settings = get_current_settings()
        url = str(settings.api.url)
        if is_private and settings.api.auth_string:
            page = url.removesuffix("/api")
            print_notes(f"The Prefect UI is at {page}")
            _explain_login(home, url, settings.api.auth_string.get_secret_value())
        else:
            page = settings.ui_url or url.removesuffix("/api")
        yield page, is_private


def prefect_home(store_uri: str) -> Path:
    """Where the local Prefect server keeps its runs."""
    store = Store.open(store_uri)
    return Path(store.root if store.is_local else Store.open(DEFAULT_STORE).root, "prefect")


def _explain_login(home: Path, url: str, password: str) -> None:
    script = home / "env"
    script.touch(0o600)
    exempt = "${no_proxy:-${NO_PROXY:-}}"
    script.write_text(
        f"export PREFECT_API_URL={url}\nexport PREFECT_API_AUTH_STRING={password}\n"
        f'[ "{exempt}" = "*" ] || export no_proxy="{",".join(LOOPBACK)},{exempt}"\n'
    )
    # Anything but a terminal may be a log.
    print_notes(f"Its password is {password if sys.stderr.isatty() else f'in {home / PASSWORD}'}")
    print_notes(f"For the `prefect` command, first run: . {shlex.quote(str(script))}")


def _silence_libraries() -> None:
    """Logs still reach the Prefect server. WEC_DEBUG shows them here too."""
    if os.environ.get("WEC_DEBUG"):
        return
    warnings.simplefilter("ignore", append=True)  # after those of PYTHONWARNINGS
    os.environ["PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL"] = "CRITICAL"
    os.environ["PREFECT_LOGGING_HANDLERS_DEBUG_LEVEL"] = "CRITICAL"
    os.environ["DASK_LOGGING__DISTRIBUTED"] = "critical"
    logging.raiseExceptions = False
    logging.lastResort = logging.NullHandler()
