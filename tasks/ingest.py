"""Users' files -> a corpus in the store."""

from dataclasses import asdict
from typing import Any

import numpy as np

from tasks.provenance import digest
from tasks.step import step
from wec.data.corpus import Columns, Corpus
from wec.data.labelled_batches import labelled_batches
from wec.data.options import Reading
from wec.data.overlap import overlap_notes
from wec.data.training_set import content_digest, read_corpus
from wec.errors import InputError
from wec.store.bundle import Bundle
from wec.store.store import Store
from wec.target.target import number_labels


@step()
def ingest(store: Store, sources: list[str], reading: dict[str, Any], content: str) -> Bundle:
    """Read and check the training files."""
    corpus = read_corpus(sources, Reading(**reading)).in_fixed_order()
    _check_unchanged(sources, reading, content)
    return corpus_bundle(corpus)


def corpus_bundle(corpus: Corpus) -> Bundle:
    classes, labels = number_labels(corpus.labels)
    info = {
        "texts": corpus.texts,
        "groups": corpus.groups,
        "times": corpus.times,
        "classes": classes,
        "columns": corpus.columns and asdict(corpus.columns),
        "notes": corpus.notes,
    }
    # Later steps depend on these parts alone: a corrected label leaves the features cached.
    digests = {name: digest(value) for name, value in info.items()}
    digests["labels"] = digest(labels.tolist())
    files: dict[str, int] = {}
    arrays = {
        "labels": labels,
        "file_of_row": np.array([files.setdefault(file, len(files)) for file in corpus.files]),
        "row_numbers": np.array(corpus.numbers),
    }
    return Bundle({**info, "digests": digests, "files": list(files)}, arrays)


@step()
def ingest_test(
    store: Store, sources: list[str], reading: dict[str, Any], content: str, corpus: str
) -> Bundle:
    """Read and check the test files."""
    training = store.read(corpus).info
    columns = Columns.from_json(training["columns"])
    notes: list[str] = []
    batches = list(
        labelled_batches(sources, Reading(**reading), columns, training["classes"], notes)
    )
    _check_unchanged(sources, reading, content)
    notes += overlap_notes(training["texts"], [text for texts, _ in batches for text in texts])
    return Bundle({"batches": batches, "notes": notes})


def _check_unchanged(sources: list[str], reading: dict[str, Any], content: str) -> None:
    # Otherwise the new rows would be cached under the old rows' address.
    if content_digest(sources, Reading(**reading)) != content:
        raise InputError(f"{', '.join(sources)} changed while it was read. Run again.")
