"""What every run would do once, done while the Prefect server starts."""

from importlib import import_module
from pkgutil import resolve_name
from threading import Thread

from tasks.provenance import code_digest
from wec.learners.context import cores
lazy from wec.features.boilerplate.remover import Remover, learn_boilerplate
lazy from wec.report.page import report_template
lazy from wec.target.target import Target
lazy from wec.training.steps import find_copies

_STEPS = "wec.training.steps", "tasks.ingest", "wec.training.familiarity", "wec.learners.nbsvm"


def warm_up(flow: str) -> None:
    resolve_name(flow)
    import_module("flows.runtime.local_cluster")
    cores()
    if flow == "flows.train:train":
        # On a thread, as the run also waits for the server's first answers.
        Thread(target=_rehearse_training, daemon=True).start()


def _rehearse_training() -> None:
    texts, target = ["One short text.", "And another one."], Target.of(["a", "b"])
    Remover(learn_boilerplate(texts, target.strata))(texts)
    find_copies(texts, target)
    for module in _STEPS:
        code_digest(module)
    report_template()
