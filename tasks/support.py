"""All folds of all members -> the support matrix."""

from tasks.folds import read_folds
from tasks.step import step
from wec.ensemble import support
from wec.ensemble.members import Member
from wec.store.bundle import Bundle
from wec.store.store import Store
from wec.training.refolding import refold


@step()
def assemble(
    store: Store, members: list[str], held_out: list[list[str]], own_folds: list[str], folds: str
) -> Bundle:
    """Assemble the support matrix."""
    split, labels = read_folds(store, folds)
    splits = {address: read_folds(store, address)[0] for address in set(own_folds)}
    logits = [
        refold([store.read(part).arrays["logits"] for part in parts], splits[own], split)
        for parts, own in zip(held_out, own_folds, strict=True)
    ]
    margins = [Member.named(name).gives_margins for name in members]
    return Bundle(arrays=vars(support.assemble(logits, margins, labels, split)))


def read_support(store: Store, address: str) -> support.SupportMatrix:
    return support.SupportMatrix(**store.read(address).arrays)
