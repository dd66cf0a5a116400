"""A step's result as JSON and plain arrays. Only the classes listed here are ever built."""

import json
from dataclasses import fields
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from wec.data.corpus import Columns, Corpus
from wec.data.folds import Folds
from wec.data.near_copies import Copies, Fingerprints
from wec.ensemble.combiner import Combiner
from wec.ensemble.support import SupportMatrix
from wec.evaluation.drift import Tally
from wec.evaluation.new_topic import WordTally
from wec.evaluation.validation import Validation
from wec.features.fitted import Fitted
from wec.features.shards import Chosen
from wec.features.sparse import matrix_arrays, matrix_of
from wec.features.text import Texts
from wec.features.vectors import FetchedEncoder
from wec.model.model import Model
from wec.store.bundle import Arrays, Bundle
from wec.target.target import Target
from wec.training.costs import Cost
from wec.trust.audit import Audit
from wec.versions.comparison import Comparison
from wec.versions.evidence import Evidence

CLASSES: dict[str, Any] = {
    kind.__name__: kind
    for kind in (
        *(Corpus, Columns, Target, Folds, Fitted, Chosen, Texts, FetchedEncoder, Cost),
        *(SupportMatrix, Combiner, Validation, Tally, Audit, Model, Copies, Fingerprints),
        *(Comparison, Evidence, WordTally),
    )
}

_JSON = "value.json"
_KIND = " kind"  # no label can be mistaken for it, as labels have no spaces around them


def encode(value: object) -> Bundle:
    arrays: Arrays = {}

    def plain(inner: Any) -> dict[str, Any]:
        if isinstance(inner, np.ndarray):
            arrays[name := str(len(arrays))] = inner
            return {_KIND: "array", "name": name}
        if isinstance(inner, csr_array):
            return {_KIND: "matrix", **matrix_arrays(inner)}
        if CLASSES.get(kind := type(inner).__name__) is not type(inner):
            raise TypeError(f"A step's result cannot hold a {kind}. Add it to CLASSES.")
        return {_KIND: kind} | {field.name: getattr(inner, field.name) for field in fields(inner)}

    text = json.dumps(value, default=plain).encode()
    return Bundle(arrays=arrays | {_JSON: np.frombuffer(text, np.uint8)})


def decode(bundle: Bundle) -> Any:
    def build(found: dict[str, Any]) -> Any:
        match found.pop(_KIND, None):
            case None:
                return found
            case "array":
                return bundle.arrays[found["name"]]
            case "matrix":
                return matrix_of(found)
            case kind:
                return CLASSES[kind](**found)

    return json.loads(bundle.arrays[_JSON].tobytes(), object_hook=build)
