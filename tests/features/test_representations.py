import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from wec.errors import InputError
from wec.features.ngrams import NGrams
from wec.features.registry import REPRESENTATIONS

NAMES = ["tf", "tfidf", "words", "bigrams", "pairs", "opening", "letters", "chars"]


def similarities(matrix):
    """The same for any order of the columns."""
    return (matrix @ matrix.T).toarray()


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (NGrams(), {"token_pattern": r"[^\W_]+|\S"}),
        (
            NGrams(shortest=2, longest=4, characters=True),
            {
                "analyzer": "char",
                "ngram_range": (2, 4),
                "preprocessor": lambda text: f" {' '.join(text.lower().split())} ",
            },
        ),
    ],
)
def test_hashed_ngrams_agree_with_scikit_learn(tickets, ours, theirs):
    texts = [text for text in tickets[0] if text.isascii()][:150]
    expected = TfidfVectorizer(sublinear_tf=True, min_df=2, **theirs).fit_transform(texts)
    gaps = np.abs(similarities(ours.fit(texts)[1]) - similarities(expected))
    assert np.quantile(gaps, 0.95) < 2e-3  # the rest is colliding hashes


@pytest.mark.parametrize(("name", "kind"), [("tf", CountVectorizer), ("tfidf", TfidfVectorizer)])
def test_the_papers_representations_agree_with_scikit_learn(tickets, name, kind):
    texts = [text for text in tickets[0] if text.isascii()]
    expected = kind(stop_words="english", max_features=5000).fit(texts[:300])
    representation = REPRESENTATIONS.get(name)
    transform = representation.load(representation.fit(texts[:300])[0])
    assert np.allclose(transform(texts).toarray(), expected.transform(texts).toarray(), atol=1e-6)


def test_the_papers_representations_say_when_they_find_no_word():
    with pytest.raises(InputError, match="found no word"):
        REPRESENTATIONS.get("tf").fit(["a", "the", ""])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a b, a", 3),
        ("Straße STRAẞE", 1),
        ("退款申请", 4),
        ("カードが", 4),
        ("คืนเงิน", 6),
        ("नमस्ते दुनिया", 2),
        ("ok👍👍🏽", 3),
        ("soft\u00adware software", 1),
        ("one\u00a0two\x00one", 2),
        ("", 0),
    ],
)
def test_words_in_any_script(text, words):
    assert REPRESENTATIONS.get("words").fit([text])[1].nnz == words


@pytest.mark.parametrize("name", NAMES)
def test_composed_and_decomposed_accents_are_the_same(name):
    texts = ["Crème brûlée très réussie", "Crème brûlée ratée", "très ratée"]
    representation = REPRESENTATIONS.get(name)
    transform = representation.load(representation.fit(texts)[0])
    decomposed = transform([unicodedata.normalize("NFD", text) for text in texts])
    assert decomposed.nnz
    assert np.array_equal(decomposed.toarray(), transform(texts).toarray())


@pytest.mark.parametrize("name", NAMES)
def test_a_word_processors_quotes_and_dashes_are_the_keyboards(name):
    typed = ['I can\'t pay - it says "no"', "I can't log-in - 'no' again"] * 2
    curled = ["I can\u2019t pay \u2013 it says \u201cno\u201d"]
    curled = [*curled, "I can\u2019t log\u2011in \u2014 \u2018no\u2019 again"] * 2
    representation = REPRESENTATIONS.get(name)
    arrays, fitted = representation.fit(typed)
    assert np.array_equal(representation.fit(curled)[1].toarray(), fitted.toarray())
    assert np.allclose(representation.load(arrays)(curled).toarray(), fitted.toarray())


@pytest.mark.parametrize("name", NAMES[2:])
@settings(max_examples=25)
@given(st.lists(st.text(st.characters(), max_size=40), min_size=1, max_size=6))
def test_a_row_depends_on_its_own_text_alone(name, texts):
    representation = REPRESENTATIONS.get(name)
    arrays, fitted = representation.fit(texts * 2)
    transform = representation.load(arrays)
    assert np.isfinite(fitted.data).all()
    assert np.array_equal(transform(texts[-1:]).toarray(), fitted[[-1]].toarray())
