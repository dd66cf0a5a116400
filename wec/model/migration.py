"""Brings the models of earlier releases up to date as they are opened."""

import json
import re

from wec.errors import InputError, ModelFileError
from wec.learners.registry import LEARNERS
from wec.store.bundle import Bundle, prefixed, under

# Up to format 3, a user's own learner could have one of these names. From format 2 on, so could
# the built-in learner, which saved these arrays.
_BUILT_IN_ARRAYS = frozendict(
    dict.fromkeys(("bagging_rs", "bagging", "subspace", "boosting"), frozenset({"says", "0/bias"})),
    tree=frozenset({"roots", "share_starts"}),
    knn=frozenset({"neighbours", "labels", "indptr"}),
)


def migrated(model: Bundle) -> Bundle:
    """A user's own `knn`, or the like, becomes `own_knn`."""
    info, arrays = model.info, model.arrays
    for member in model.info["members"]:
        learner, own = member.partition(":")[0], under(f"members/{member}", arrays)
        if info["format"] > 3 or learner not in _BUILT_IN_ARRAYS:
            continue
        saved = {name.removeprefix("learner/") for name in own}
        if info["format"] > 1 and saved >= _BUILT_IN_ARRAYS[learner]:
            continue
        try:
            LEARNERS.check(f"own_{learner}")
        except InputError as error:
            raise ModelFileError(
                f"This model has your own learner {learner!r}, and that name is now built in. "
                f"Register yours as 'own_{learner}', and name its module in WEC_PLUGINS."
            ) from error
        renamed = json.dumps({key: info[key] for key in ("members", "training")})
        info = info | json.loads(re.sub(f'(?<="){re.escape(member)}(?=")', r"own_\g<0>", renamed))
        arrays = arrays | prefixed(f"members/own_{member}", own)
    return Bundle(info, arrays)
