"""Held-out predictions -> the labels to doubt."""

from tasks.step import step
from wec.store.bundle import Bundle
from wec.store.store import Store
from wec.trust import audit


@step()
def audit_labels(store: Store, corpus: str, validation: str) -> Bundle:
    """Score each row's label against its held-out prediction."""
    rows, held_out = store.read(corpus), store.read(validation).arrays
    # A class that the members never saw cannot be predicted, however right the label is.
    known = held_out["known"]
    found = audit.audit(
        rows.info["texts"],
        rows.arrays["labels"],
        held_out["rows"][known],
        held_out["probabilities"][known],
    )
    return Bundle(arrays=vars(found))
