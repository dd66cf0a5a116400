"""What a version was trained on, without the texts. It lies beside the model, for comparisons."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from wec.data.corpus import Corpus
from wec.data.near_copies import Fingerprints
from wec.data.normalising import normalise, plain
from wec.data.term_counts import is_row
from wec.evaluation.validation import Validation
from wec.store.bundle import Bundle, prefixed, under

NO_ROW = -1


@dataclass(frozen=True, eq=False)
class Seen:
    """Each array has one entry for each row. Releases up to 0.3.0 kept only the keys."""

    keys: np.ndarray
    labels: np.ndarray | None = None  # numbers of the model's classes
    predicted: np.ndarray | None = None  # out of fold, or -1 for a row that was never held out
    fingerprints: Fingerprints | None = None

    @classmethod
    def of(cls, corpus: Corpus, validation: Validation) -> Seen:
        predicted = np.full(len(corpus.texts), -1, np.int32)
        predicted[validation.rows] = validation.probabilities.argmax(axis=1)
        fingerprints = Fingerprints.of(corpus.texts, corpus.labels)
        return cls(keys_of(corpus.texts), corpus.target.labels, predicted, fingerprints)

    def rows_of(self, texts: Sequence[str]) -> np.ndarray:
        """For each text, a row that differs at most in case, spacing and digits, or NO_ROW."""
        row_of = {key: row for row, key in enumerate(self.keys.tolist())}

        def find(texts: Sequence[str], form: Callable[[str], str]) -> list[int]:
            return [row_of.get(key, NO_ROW) for key in keys_of(texts, form).tolist()]

        rows = np.array(find(texts, plain), np.int64)
        # The keys beside a model of format 1 or 2 tell curly quotes from straight ones.
        others = np.flatnonzero(rows == NO_ROW)
        rows[others] = find([texts[row] for row in others.tolist()], normalise)
        return rows

    def to_bundle(self) -> Bundle:
        assert self.labels is not None and self.predicted is not None and self.fingerprints
        arrays = {"seen": self.keys, "labels": self.labels, "predicted": self.predicted}
        return Bundle(arrays=arrays | prefixed("fingerprints", asdict(self.fingerprints)))

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Seen:
        arrays, found = bundle.arrays, under("fingerprints", bundle.arrays)
        fingerprints = Fingerprints(**found) if found else None
        return cls(arrays["seen"], arrays.get("labels"), arrays.get("predicted"), fingerprints)


def seen_address(model: str) -> str:
    return model.removesuffix(".wec") + ".seen"


def keys_of(texts: Sequence[str], form: Callable[[str], str] = plain) -> np.ndarray:
    """A hash of each text without its case, spacing and digits. Stores depend on these values."""

    def key(text: str) -> bytes:
        if is_row(text):  # of term counts, whose digits are all that it says
            return text.encode()
        folded = form(text).casefold().encode(errors="surrogatepass")
        return folded.translate(None, b"0123456789 \t\n\r\v\f")

    digests = (hashlib.blake2b(key(text), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(digests), "<u8")
