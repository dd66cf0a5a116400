"""A new model and the current one -> their scores on the same rows."""

from collections.abc import Sequence
from dataclasses import asdict

from tasks.step import step
from wec.errors import DamagedArtifactError, ModelFileError
from wec.model.file import from_bundle, read_model
from wec.model.model import Model
from wec.store.bundle import Bundle
from wec.store.store import Store
from wec.target.metrics import Metric
from wec.versions.comparison import are_among, compare


def seen_address(model: str) -> str:
    """It lies beside the model, as it must outlast the cache."""
    return model.removesuffix(".wec") + ".seen"


@step()
def compare_on_test(store: Store, model: str, current: str, test: str, metric: Metric) -> Bundle:
    """Score both models on the test files."""
    batches = store.read(test).info["batches"]
    texts, labels = ([each for batch in batches for each in batch[part]] for part in (0, 1))
    new = _predict(from_bundle(store.read_whole(model)), texts)
    old = _predict(read_model(store.uri(current)), texts)
    return Bundle(asdict(compare(labels, new, old, metric)))


@step()
def compare_on_new_rows(
    store: Store, validated: str, current: str, corpus: str, metric: Metric
) -> Bundle:
    """Score out-of-fold predictions against the current model, on rows that it never saw."""
    rows = store.read(corpus)
    held_out = store.read(validated).arrays
    try:
        seen = store.read(seen_address(current)).arrays["seen"]
    except DamagedArtifactError as error:
        raise ModelFileError(str(error)) from error  # no step can make it again
    is_new = ~are_among(rows.info["texts"], seen)[held_out["rows"]]
    places, classes = held_out["rows"][is_new], rows.info["classes"]
    labels = [classes[number] for number in rows.arrays["labels"][places]]
    new = [classes[number] for number in held_out["probabilities"][is_new].argmax(axis=1)]
    old = _predict(read_model(store.uri(current)), [rows.info["texts"][at] for at in places])
    return Bundle(asdict(compare(labels, new, old, metric)))


def _predict(model: Model, texts: Sequence[str]) -> list[str]:
    names = model.class_names
    return [names[number] for number in model.probabilities(texts).argmax(axis=1)]
