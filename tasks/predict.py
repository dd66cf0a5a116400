"""A model and one shard of texts -> their labels."""

from functools import lru_cache

from tasks.step import step
from wec.errors import InputError
from wec.evaluation.drift import Tally
from wec.model.file import file_digest, from_bundle, read_model, to_bundle
from wec.prediction.labelling import Labeller
from wec.prediction.shards import checksums
from wec.store.bundle import Bundle
from wec.store.store import Store


@step()
def copy_model(store: Store, uri: str, content: str) -> Bundle:
    """Put the model where workers can read it."""
    model = read_model(uri)
    if file_digest(uri) != content:
        raise InputError(f"{uri} changed while it was read. Run again.")
    return to_bundle(model)


@step()
def label_shard(store: Store, model: str, shard: str) -> Bundle:
    """Label one shard of texts."""
    labeller, texts = _labeller(store, model), store.read(shard).info["texts"]
    columns = labeller.label(texts, threads=1)
    number_of = {label: number for number, label in enumerate(labeller.model.classes)}
    predicted = [number_of[label] for label in columns["prediction"]]
    tally = Tally.of(predicted, columns["confidence"], len(number_of))
    return Bundle({"columns": columns, "tally": tally.to_json(), "checksums": checksums(texts)})


@lru_cache(maxsize=1)
def _labeller(store: Store, model: str) -> Labeller:
    return Labeller(from_bundle(store.read(model)))
