"""All folds of all members -> the support matrix."""

from tasks.folds import read_folds
from tasks.step import step
from wec.bundle import Bundle
from wec.ensemble import support
from wec.members import Member
from wec.store import Store


@step()
def assemble(store: Store, members: list[str], held_out: list[list[str]], folds: str) -> Bundle:
    """Assemble the support matrix."""
    split, labels = read_folds(store, folds)
    logits = [[store.read(part).arrays["logits"] for part in parts] for parts in held_out]
    margins = [Member.named(name).gives_margins for name in members]
    return Bundle(arrays=vars(support.assemble(logits, margins, labels, split)))


def read_support(store: Store, address: str) -> support.SupportMatrix:
    return support.SupportMatrix(**store.read(address).arrays)
