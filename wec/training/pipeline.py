"""Algorithm 1 of the paper in one process. The `train` flow runs the same steps on Dask."""

import time
from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_limits

from wec.ensemble.search import search
from wec.ensemble.support import assemble
from wec.evaluation.validation import validate
from wec.learners.context import cores
from wec.model.model import Label, Model
from wec.settings.method import Settings
from wec.target.target import number_labels
from wec.training.planning import check_memory, long_text_notes, plan_members
from wec.training.publishing import build_model
from wec.training.threads import InProcess
from wec.training.time_limit import schedule


def train(
    texts: Sequence[str],
    names: Sequence[Label],
    settings: Settings,
    groups: Sequence[Hashable] | None = None,
    times: Sequence[float] | None = None,
    threads: int | None = None,
) -> Model:
    started = time.time()
    planned, notes = plan_members(settings, texts)
    for member in planned:
        member.check_savable()
    classes, labels = number_labels(names)
    seed, workers = settings.seed, threads or cores()
    pool = ThreadPoolExecutor(workers)
    # With one thread for each step's arithmetic, results do not depend on the number of cores.
    try:
        with threadpool_limits(1):
            workshop = InProcess(texts, labels, groups, times, settings, pool, workers)
            members, skipped = schedule(planned, settings, workshop, started)
            check_memory(len(texts), len(members), len(classes))
            features = {member.representation: workshop.represent(member) for member in members}
            folds = workshop.folds(settings.folds)
            for member in members:
                workshop.fit_folds(member)
            support = assemble(
                [workshop.take_held_out(member) for member in members],
                [member.gives_margins for member in members],
                labels,
                folds,
            )
            searching = pool.submit(search, support, settings.search, seed)
            named = [str(member) for member in members], [str(label) for label in classes]
            scoring = pool.submit(validate, support, folds.by_time, settings.search, seed, *named)
            fitted = {member: workshop.fit_all(member) for member in members}
            notes += [note for member in members for note in long_text_notes(member, texts)]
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
                    "notes": list(dict.fromkeys(notes + skipped)),
                },
            )
    finally:
        pool.shutdown(cancel_futures=True)
