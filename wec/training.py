"""Algorithm 1 of the paper in one process. The `train` flow runs the same steps on Dask."""

from collections.abc import Hashable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

from wec.bundle import Arrays
from wec.data.folds import make_folds
from wec.ensemble.search import search
from wec.ensemble.support import assemble
from wec.features.registry import REPRESENTATIONS
from wec.labels import number_labels
from wec.members import Member
from wec.model import Label, Model, cores
from wec.publishing import build_model
from wec.settings import Settings
from wec.validation import validate


def train(
    texts: Sequence[str],
    names: Sequence[Label],
    settings: Settings,
    groups: Sequence[Hashable] | None = None,
    times: Sequence[float] | None = None,
    threads: int | None = None,
) -> Model:
    members = [Member.named(name) for name in settings.members]
    for member in members:
        member.check_savable()
    classes, labels = number_labels(names)
    seed = settings.seed
    pool = ThreadPoolExecutor(threads or cores())
    # With one thread for each step's arithmetic, results do not depend on the number of cores.
    try:
        with threadpool_limits(1):
            features = {
                name: pool.submit(REPRESENTATIONS.get(name).fit, texts)
                for name in dict.fromkeys(member.representation for member in members)
            }
            folds = make_folds(texts, labels, settings.folds, seed, groups, times)
            splits = [folds.split(fold) for fold in range(folds.count)]
            held_out: list[list[Future[np.ndarray]]] = []
            for member in members:
                _, matrix = features[member.representation].result()
                fit = member.held_out_logits
                held_out.append([pool.submit(fit, matrix, labels, *rows, seed) for rows in splits])
            support = assemble(
                [[part.result() for part in parts] for parts in held_out],
                [member.gives_margins for member in members],
                labels,
                folds,
            )
            held_out.clear()
            searching = pool.submit(search, support, settings.search, seed)
            named = settings.members, [str(label) for label in classes]
            scoring = pool.submit(validate, support, folds.by_time, settings.search, seed, *named)
            fitted: dict[Member, Future[Arrays]] = {
                member: pool.submit(
                    member.fit, features[member.representation].result()[1], labels, seed
                )
                for member in members
            }
            combiner, history = searching.result()
            return build_model(
                classes,
                members,
                combiner,
                lambda name: features[name].result()[0],
                lambda member: fitted[member].result(),
                None,
                {
                    "settings": settings.method,
                    "scores": scoring.result().scores,
                    "swarm_loss": history,
                    "notes": [],
                },
            )
    finally:
        pool.shutdown(cancel_futures=True)
