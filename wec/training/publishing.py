"""Puts the results of training together as a model."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from wec.data.corpus import Columns
from wec.ensemble.combiner import Combiner
from wec.ensemble.members import Member
from wec.model.model import Label, Model
from wec.store.bundle import Arrays


def build_model(
    classes: list[Label],
    members: Sequence[Member],
    combiner: Combiner,
    fitted_representation: Callable[[str], Arrays],
    fitted_member: Callable[[Member], Arrays],
    columns: Columns | None,
    training: dict[str, Any],
) -> Model:
    """Members without weight are left out, so that prediction does not pay for them."""
    weighted = combiner.weights.any(axis=1)
    places = np.flatnonzero(weighted) if weighted.any() else np.arange(len(members))
    kept = [members[place] for place in places.tolist()]
    representations = dict.fromkeys(member.representation for member in kept)
    return Model(
        classes,
        {name: fitted_representation(name) for name in representations},
        {str(member): fitted_member(member) for member in kept},
        combiner.keep(places),
        columns,
        training,
    )
