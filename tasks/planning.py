"""What a member will cost, and how it treats long texts."""

from dataclasses import asdict

from tasks.conditions import on_worker
from tasks.step import step
from wec.ensemble.members import Member, Options
from wec.store.bundle import Bundle
from wec.store.store import Store
from wec.training import costs, planning


@step()
def estimate(
    store: Store, member: str, options: Options, corpus: str, deadline: float | None
) -> Bundle:
    """Time a member on a sample, where it would run."""
    bundle = store.read(corpus)
    given = Member.named(member, options), bundle.info["texts"], bundle.arrays["labels"]
    return Bundle(asdict(on_worker(deadline).run(costs.estimate, *given)))


@step()
def long_texts(store: Store, member: str, options: Options, corpus: str) -> Bundle:
    """Count the texts that are too long for a member to read at once."""
    texts = store.read(corpus).info["texts"]
    return Bundle({"notes": planning.long_text_notes(Member.named(member, options), texts)})
