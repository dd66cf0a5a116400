"""The support matrix -> weights, and an honest score."""

from typing import Any

from tasks.step import step
from tasks.support import read_support
from wec.ensemble.combiner import Combiner
from wec.ensemble.options import Search
from wec.ensemble.search import search
from wec.evaluation import validation
from wec.store.bundle import Bundle
from wec.store.store import Store


@step()
def search_weights(store: Store, support: str, settings: dict[str, Any], seed: int) -> Bundle:
    """Search for the weights with the swarm."""
    combiner, history = search(read_support(store, support), Search(**settings), seed)
    bundle = combiner.to_bundle()
    return Bundle({"combiner": bundle.info, "swarm_loss": history}, bundle.arrays)


def combiner_of(searched: Bundle) -> Combiner:
    """From the artifact of `search_weights`."""
    return Combiner.from_bundle(Bundle(searched.info["combiner"], searched.arrays))


@step()
def validate(
    store: Store,
    support: str,
    by_time: bool,
    settings: dict[str, Any],
    seed: int,
    members: list[str],
    classes: list[str],
) -> Bundle:
    """Score the ensemble on rows that its weights were not fitted on."""
    matrix = read_support(store, support)
    found = validation.validate(matrix, by_time, Search(**settings), seed, members, classes)
    arrays = {"rows": found.rows, "probabilities": found.probabilities, "known": found.known}
    return Bundle(found.scores, arrays)
