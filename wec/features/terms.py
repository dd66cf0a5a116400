"""The paper's two representations: term frequency and TF-IDF of the commonest words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from wec.data.normalising import normalise
from wec.errors import InputError
from wec.features.protocol import Transform
from wec.store.bundle import Arrays


@dataclass(frozen=True)
class Terms:
    use_idf: bool
    size: int = 5000

    def fit(self, texts: Sequence[str]) -> tuple[Arrays, csr_array]:
        counter = _counter(stop_words="english", max_features=self.size)
        try:
            counts = counter.fit_transform(texts)
        except ValueError as error:
            raise InputError(
                "tf and tfidf found no word of two letters or more, stop words aside. "
                "Use the preset `fast`, which reads any text."
            ) from error
        vocabulary = "\n".join(counter.get_feature_names_out()).encode()
        arrays = {"vocabulary": np.frombuffer(vocabulary, np.uint8)}
        if self.use_idf:
            arrays["idf"] = TfidfTransformer().fit(counts).idf_
        return arrays, _weigh(counts, arrays)

    def load(self, arrays: Arrays) -> Transform:
        counter = _counter(vocabulary=arrays["vocabulary"].tobytes().decode().split("\n")).fit([])
        return lambda texts: _weigh(counter.transform(texts), arrays)


def _counter(**options: object) -> CountVectorizer:
    # Spelled out, so that a saved model does not depend on scikit-learn's defaults.
    return CountVectorizer(
        preprocessor=lambda text: normalise(text).lower(),
        token_pattern=r"\b\w\w+\b",
        dtype=np.float32,
        **options,
    )


def _weigh(counts: csr_array, arrays: Arrays) -> csr_array:
    matrix = csr_array(counts)
    if "idf" in arrays:
        matrix.data *= arrays["idf"][matrix.indices]
        matrix = normalize(matrix, copy=False)
    return matrix
