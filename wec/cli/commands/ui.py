"""`wec ui`."""

import time
from typing import Annotated
lazy import webbrowser

from typer import Option

from wec.cli import flags
from wec.cli.terminal import print_notes
lazy from wec.cli.orchestration import lasting_api


def ui(
    store: flags.Store = None,
    port: flags.Port = 4200,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
) -> None:
    """Open the Prefect UI, with the earlier runs in it."""
    with lasting_api(store, port) as (page, is_private):
        print_notes("Press Ctrl-C to stop." if is_private else f"The Prefect UI is at {page}")
        if browser:
            webbrowser.open(page)
        while is_private:
            time.sleep(60)
