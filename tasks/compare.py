"""A new model and the current one -> the evidence for a promotion."""

from wec.data.corpus import Corpus
from wec.errors import DamagedArtifactError, ModelFileError
from wec.evaluation.validation import Validation
from wec.model.file import read_model
from wec.model.model import Model
from wec.store.store import Store
from wec.target.metrics import Metric
from wec.versions.evidence import Evidence, gather
from wec.versions.seen import Seen, seen_address


def compare(
    store: Store,
    current: str,
    model: Model,
    corpus: Corpus,
    validation: Validation,
    test: Corpus | None,
    metric: Metric,
) -> Evidence:
    """Score the new model and the current one on the same rows."""
    try:
        seen = Seen.from_bundle(store.read(seen_address(current)))
    except DamagedArtifactError as error:
        raise ModelFileError(str(error)) from error  # no step can make it again
    return gather(model, corpus, validation, read_model(store.uri(current)), seen, test, metric)
