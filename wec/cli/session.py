"""Runs a flow for a command: with a server if none is configured, a progress bar and no noise."""

import gc
import logging
import os
import warnings
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from wec.cli.terminal import progress_bar
from wec.store import DEFAULT_STORE, Store


def run_flow(name: str, parameters: dict[str, Any], store: str, cluster: str | None) -> Any:
    """`name` is `module:flow`. It is imported while the server starts."""
    _silence_libraries()
    home = prefect_home(store)
    with progress_bar("starting") as report:
        gc.disable()  # these imports make a million lasting objects, and no garbage
        from flows.api import prefect_api

        with prefect_api(home, local_workers=cluster is None, meanwhile=lambda: resolve_name(name)):
            from flows.runner import on_progress

            flow = resolve_name(name)
            gc.freeze()
            gc.enable()
            on_progress.set(report)
            return flow(**parameters)


def prefect_home(store_uri: str) -> Path:
    """Where the local Prefect server keeps its runs."""
    store = Store.open(store_uri)
    return Path(store.root if store.is_local else Store.open(DEFAULT_STORE).root, "prefect")


def _silence_libraries() -> None:
    """Logs still reach the Prefect server. WEC_DEBUG shows them here too."""
    if os.environ.get("WEC_DEBUG"):
        return
    warnings.simplefilter("ignore")
    os.environ["PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL"] = "100"
    os.environ["PREFECT_LOGGING_HANDLERS_DEBUG_LEVEL"] = "100"
    os.environ["DASK_LOGGING__DISTRIBUTED"] = "critical"
    logging.lastResort = logging.NullHandler()
