import numpy as np
import pytest
from scipy.special import softmax
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from wec import WECClassifier, load
from wec.features.registry import REPRESENTATIONS
from wec.learners.linear import MANY_CLASSES, sparsify
from wec.learners.protocol import Sample
from wec.learners.registry import LEARNERS


@pytest.fixture(scope="module")
def corpus():
    """Each text has three of its class's six words among six of anyone's."""
    random = np.random.default_rng(0)
    labels = np.arange(8 * MANY_CLASSES) % MANY_CLASSES
    own = 6 * labels[:, None] + random.integers(6, size=(len(labels), 3))
    words = np.hstack([own, random.integers(6 * MANY_CLASSES, size=(len(labels), 6))])
    return [" ".join(f"w{word}" for word in row) for row in words], labels


@pytest.fixture(scope="module")
def sample(corpus):
    texts, labels = corpus
    matrix = REPRESENTATIONS.get("tfidf").fit(texts)[1]
    return Sample(matrix, np.arange(len(labels)), labels, MANY_CLASSES, 0)


def test_thinning_keeps_exactly_the_large_entries():
    dense = np.random.default_rng(0).normal(size=(30, 7)).astype(np.float32)
    assert np.array_equal(sparsify(dense, 1).toarray(), dense * (abs(dense) > 1))


def test_sparse_naive_bayes_is_scikit_learns(sample):
    learner = LEARNERS.get("nb")
    arrays = learner.fit(sample)
    assert len(arrays["weights/data"]) <= sample.features.nnz
    expected = MultinomialNB().fit(sample.features, sample.labels).predict_proba(sample.features)
    ours = softmax(learner.load(arrays)(sample.features), axis=1)
    np.testing.assert_allclose(ours, expected, atol=1e-5)


def test_the_sparse_svm_is_as_accurate_as_liblinear(sample):
    fit, held = sample.rows[:500], sample.rows[500:]
    learner = LEARNERS.get("svm")
    arrays = learner.fit(Sample(sample.features, fit, sample.labels[fit], MANY_CLASSES, 0))
    assert len(arrays["weights/data"]) < MANY_CLASSES * sample.features.shape[1]
    ours = learner.load(arrays)(sample.features[held]).argmax(axis=1)
    stock = LinearSVC().fit(sample.features[fit], sample.labels[fit])
    expected = stock.score(sample.features[held], sample.labels[held])
    assert np.mean(ours == sample.labels[held]) > expected - 0.02


def test_a_model_of_many_classes_survives_the_file(corpus, tmp_path):
    model = WECClassifier(folds=2).fit(*corpus)
    assert model.scores_["accuracy"] > 0.7
    model.save(tmp_path / "m.wec")
    loaded = load(tmp_path / "m.wec")
    assert np.array_equal(loaded.predict_proba(corpus[0]), model.predict_proba(corpus[0]))
