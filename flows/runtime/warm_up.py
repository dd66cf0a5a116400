"""What every run would do once, done while the Prefect server starts."""

from importlib import import_module
from pkgutil import resolve_name

from tasks.provenance import code_digest
from wec.kernel import kernel
from wec.learners.context import cores


def warm_up(flow: str) -> None:
    resolve_name(flow)
    import_module("flows.runtime.local_cluster")
    code_digest("wec.training.steps")
    _first_kernel()
    cores()


@kernel
def _first_kernel() -> None:
    """Numba sets itself up as it loads its first kernel."""
