import numpy as np
import pytest
from scipy.sparse import csr_array, csr_matrix
from scipy.special import softmax
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier

from wec.ensemble.members import Member
from wec.features.registry import REPRESENTATIONS
from wec.learners.linear import product
from wec.learners.nbsvm import NBSVM
from wec.learners.protocol import Sample
from wec.learners.registry import LEARNERS
from wec.learners.svm import SVM

EXACT = {"slack": 0.0, "tolerance": 1e-9, "max_epochs": 500}


# Each width of the SVM's vectors, and at 18 classes a second block.
@pytest.fixture(scope="module", params=[2, 6, 18], ids="{} classes".format)
def sample(request, tickets):
    texts, names = tickets
    labels = np.unique(names, return_inverse=True)[1] + 6 * (np.arange(len(names)) % 3)
    labels %= request.param
    features = REPRESENTATIONS.get("tfidf").fit(texts)[1]
    return Sample(features, np.arange(len(texts)), labels, request.param, seed=0)


def scores(learner, sample):
    return learner.load(learner.fit(sample))(sample.features)


def liblinear(matrix, labels):
    model = LinearSVC(intercept_scaling=np.sqrt(0.03), tol=1e-7, max_iter=10_000)
    return model.fit(matrix, labels).decision_function(matrix)


def test_the_svm_converges_to_liblinears_solution(sample):
    expected = liblinear(sample.features, sample.labels).reshape(len(sample.rows), -1)
    own = slice(-expected.shape[1], None)
    assert np.allclose(scores(SVM(**EXACT), sample)[:, own], expected, atol=2e-3)
    assert np.abs(scores(SVM(), sample)[:, own] - expected).mean() < 0.06


def test_nbsvm_is_an_svm_on_scaled_features(sample):
    last = sample.labels == sample.n_classes - 1
    present = (sample.features > 0).toarray()
    inside, outside = 1 + present[last].sum(axis=0), 1 + present[~last].sum(axis=0)
    scales = np.sqrt(np.abs(np.log(inside / inside.sum() / (outside / outside.sum()))))
    expected = liblinear(sample.features.toarray() * scales, last)
    assert np.allclose(scores(NBSVM(**EXACT), sample)[:, -1], expected, atol=2e-3)


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("nb", MultinomialNB()),
        ("lr", LogisticRegression()),
        ("rf", RandomForestClassifier(random_state=0)),
        ("xgb", XGBClassifier(max_depth=3, learning_rate=0.1, max_bin=4, n_jobs=1)),
    ],
)
def test_saved_arrays_give_the_librarys_probabilities(sample, name, reference):
    learner, matrix = LEARNERS.get(name), csr_matrix(sample.features, copy=True)
    ours = scores(learner, sample)
    ours = ours if learner.output == "probabilities" else softmax(ours, axis=1)
    assert np.allclose(ours, reference.fit(matrix, sample.labels).predict_proba(matrix), atol=2e-3)


@pytest.mark.parametrize("name", ["svm", "nbsvm", "nb", "mnb", "lr", "rf", "xgb"])
def test_a_fold_may_lack_a_class_and_never_sees_held_out_labels(sample, name):
    member = Member(name, "tfidf")
    fit, held = np.flatnonzero(sample.labels[:150] != 0), np.arange(150, 200)
    logits = member.held_out_logits(sample.features, sample.labels, fit, held, 0)
    assert logits.shape == (50, sample.n_classes)
    assert (logits.argmax(axis=1) != 0).all()
    altered = sample.labels.copy()
    altered[held] = 0
    assert np.array_equal(member.held_out_logits(sample.features, altered, fit, held, 0), logits)


@pytest.mark.parametrize("classes", [*range(1, 19), 33, 77])
def test_the_product_with_dense_weights_is_scipys(classes):
    random = np.random.default_rng(classes)
    dense = random.random((40, 25), np.float32) * (random.random((40, 25)) < 0.3)
    dense[[0, -1]] = 0
    features, weights = csr_array(dense), random.normal(size=(25, classes)).astype(np.float32)
    np.testing.assert_allclose(product(features, weights), features @ weights, atol=1e-5)
    with pytest.raises(ValueError, match="mismatch"):
        product(features, weights[:-1])
