"""A new model and the current one -> their scores on the same rows."""

from collections.abc import Sequence

from wec.data.corpus import Corpus
from wec.errors import DamagedArtifactError, ModelFileError
from wec.evaluation.validation import Validation
from wec.model.file import read_model
from wec.model.model import Model
from wec.store.store import Store
from wec.target.metrics import Metric
from wec.versions.comparison import Comparison, are_among, compare


def seen_address(model: str) -> str:
    """It lies beside the model, as it must outlast the cache."""
    return model.removesuffix(".wec") + ".seen"


def compare_on_test(
    store: Store, model: Model, current: str, test: Corpus, metric: Metric
) -> Comparison:
    """Score both models on the test files."""
    old = _predict(read_model(store.uri(current)), test.texts)
    return compare(test.labels, _predict(model, test.texts), old, metric)


def compare_on_new_rows(
    store: Store, validation: Validation, current: str, corpus: Corpus, metric: Metric
) -> Comparison:
    """Score out-of-fold predictions against the current model, on rows that it never saw."""
    try:
        seen = store.read(seen_address(current)).arrays["seen"]
    except DamagedArtifactError as error:
        raise ModelFileError(str(error)) from error  # no step can make it again
    is_new = ~are_among(corpus.texts, seen)[validation.rows]
    rows, classes = corpus.take(validation.rows[is_new].tolist()), corpus.target.class_names
    new = [classes[number] for number in validation.probabilities[is_new].argmax(axis=1)]
    return compare(rows.labels, new, _predict(read_model(store.uri(current)), rows.texts), metric)


def _predict(model: Model, texts: Sequence[str]) -> list[str]:
    names = model.class_names
    return [names[number] for number in model.probabilities(texts).argmax(axis=1)]
