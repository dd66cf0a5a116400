"""Reading the user's files. It happens in the flow's process, as workers may not see its disk."""

from collections.abc import Sequence

from wec.data.corpus import Corpus
from wec.data.labelled_batches import labelled_batches
from wec.data.options import Reading
from wec.data.training_set import content_digest, read_corpus
from wec.errors import InputError
from wec.target.target import Target
from wec.training.runner import Step


def ingest_step(sources: Sequence[str], reading: Reading) -> Step[Corpus]:
    """The files' content is part of its key, and not just their names."""
    content = content_digest(sources, reading)
    return Step(
        ingest, "ingest", in_process=True, sources=sources, reading=reading, content=content
    )


def ingest_test_step(
    sources: Sequence[str], reading: Reading, corpus: Step[Corpus]
) -> Step[Corpus]:
    return Step(
        ingest_test,
        "ingest test",
        in_process=True,
        sources=sources,
        reading=reading,
        content=content_digest(sources, reading),
        corpus=corpus,
    )


def ingest(sources: Sequence[str], reading: Reading, content: str) -> Corpus:
    """Read and check the training files."""
    corpus = read_corpus(sources, reading).in_fixed_order()
    _check_unchanged(sources, reading, content)
    return corpus


def ingest_test(sources: Sequence[str], reading: Reading, content: str, corpus: Corpus) -> Corpus:
    """Read and check the test files."""
    notes: list[str] = []
    classes = corpus.target.class_names
    batches = list(labelled_batches(sources, reading, corpus.columns, classes, notes))
    _check_unchanged(sources, reading, content)
    texts, labels = ([each for batch in batches for each in batch[part]] for part in (0, 1))
    return Corpus(texts, Target.of(labels), notes=notes)


def _check_unchanged(sources: Sequence[str], reading: Reading, content: str) -> None:
    # Otherwise the new rows would be cached under the old rows' address.
    if content_digest(sources, reading) != content:
        raise InputError(f"{', '.join(sources)} changed while it was read. Run again.")
