"""`wec serve`."""

from importlib.util import find_spec
from typing import Annotated

from typer import Option

from wec.cli import flags
from wec.cli.terminal import print_notes
from wec.errors import WecError
lazy from wec.service.server import run_server
lazy from wec.service.watcher import Watcher


def serve(
    model_path: flags.Model,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Listen here. Only loopback works without a token.")
    ] = "127.0.0.1",
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="Listen on this port. 0 picks a free one.")
    ] = 8000,
    token: Annotated[
        str | None,
        Option(
            envvar="WEC_TOKEN", metavar="SECRET", help="Require this bearer token from clients."
        ),
    ] = None,
    max_bytes: Annotated[
        int, Option(metavar="N", min=1, help="Refuse requests of more than N bytes.")
    ] = 2**20,
    poll: Annotated[
        float, Option(metavar="SECONDS", min=0.01, help="Look for a new version this often.")
    ] = 2.0,
    store: flags.Store = None,
) -> None:
    """Serve a model over HTTP, with a page to try it."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise WecError("Serving needs the extra `serve`. In the checkout: pip install '.[serve]'")

    run_server(
        Watcher(model_path, store, poll, print_notes),
        host,
        port,
        token or None,
        max_bytes,
        print_notes,
    )
