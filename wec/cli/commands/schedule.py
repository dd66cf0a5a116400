"""`wec schedule`."""

import os
from typing import Annotated

from typer import Argument, Option

from wec.cli import flags
from wec.cli.terminal import print_notes
lazy from wec.cli.deployments import deployments_of, serve
lazy from wec.cli.orchestration import lasting_api


def schedule(
    run_files: Annotated[list[str], Argument(metavar="RUN.yaml...", help="Serve these run files.")],
    store: flags.Store = None,
    port: flags.Port = 4200,
    limit: Annotated[int, Option(min=1, metavar="N", help="Run at most N flows at once.")] = 2,
) -> None:
    """Serve a Prefect deployment for each run file, until you stop it."""
    os.environ.setdefault("DASK_LOGGING__DISTRIBUTED", "error")

    deployments = deployments_of(run_files, store)
    with lasting_api(store or deployments[0].parameters["store"], port):
        names = ", ".join(each.full_name for each in deployments)
        serve(deployments, limit, lambda: print_notes(f"Serving {names}. Press Ctrl-C to stop."))
