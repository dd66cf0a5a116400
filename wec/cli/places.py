"""Flags that say where the work happens."""

from typing import Annotated

from typer import Option

Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="A Dask scheduler. Default: WEC_CLUSTER.")
]
Port = Annotated[
    int, Option(min=0, max=65535, help="The local server's port. If it is taken, a free one.")
]
