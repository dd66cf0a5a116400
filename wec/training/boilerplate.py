"""Takes the boilerplate out of the training texts, as the model will out of any text."""

from dataclasses import replace

from wec.data.corpus import Corpus
from wec.features.boilerplate.remover import Remover, learn_boilerplate
from wec.settings.method import Settings
from wec.store.bundle import Arrays

_NOTABLE_SHARE = 0.1


def remove_boilerplate(corpus: Corpus, settings: Settings) -> tuple[Corpus, Arrays]:
    """The corpus as the members read it, and what the model needs to read new texts alike."""
    if settings.keep_boilerplate or corpus.are_counts:
        return corpus, {}
    arrays = learn_boilerplate(corpus.texts, corpus.target.strata)
    texts, notes = Remover(arrays)(corpus.texts), list(corpus.notes)
    removed = 1 - sum(map(len, texts)) / max(sum(map(len, corpus.texts)), 1)
    if _NOTABLE_SHARE <= removed < 1:
        notes.append(
            f"{removed:.0%} of the text is boilerplate, such as a disclaimer that many rows share. "
            "The model skips it, unless you set keep_boilerplate."
        )
    return replace(corpus, texts=texts, notes=notes), arrays
