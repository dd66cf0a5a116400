from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.ensemble import BaggingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import mutual_info_classif
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

from wec import BaggingRSSVM, InputError, WECClassifier, load
from wec.ensemble.members import Member
from wec.learners.neighbours import Neighbours
from wec.learners.protocol import Sample
from wec.learners.selection import information_gain
from wec.learners.svm import SVM
from wec.learners.svm_ensembles import BaggingRS, Boosting

EXACT = SVM(slack=1e-5, tolerance=1e-12, max_epochs=500)


@pytest.fixture(scope="module")
def problem(tickets):
    """The even rows as a sample, and the odd rows with their labels."""
    matrix = csr_array(TfidfVectorizer(dtype=np.float32).fit_transform(tickets[0]))
    labels = np.unique(tickets[1], return_inverse=True)[1]
    rows = np.arange(0, len(labels), 2)
    return Sample(matrix, rows, labels[rows], labels.max() + 1, 0), matrix[1::2], labels[1::2]


def test_information_gain_is_the_mutual_information_of_presence_and_class(problem):
    sample, *_ = problem
    present = (sample.matrix()[:, :150] > 0).toarray()
    expected = mutual_info_classif(present, sample.labels, discrete_features=True)
    np.testing.assert_allclose(information_gain(sample)[:150], expected, atol=1e-9)


def test_selection_sees_no_label_outside_its_fold():
    random = np.random.default_rng(0)
    noise = csr_array((random.random((200, 4000)) < 0.1).astype(np.float32))
    labels, rows = np.arange(200) % 2, np.arange(200)
    logits = Member.named("nb:tf@40").held_out_logits(noise, labels, rows[:100], rows[100:], 0)
    assert np.mean(logits.argmax(axis=1) == labels[100:]) < 0.63  # with a leak, about 0.85


def test_a_row_weight_is_as_many_copies_and_a_zero_scale_hides_a_column(problem):
    sample, test, _ = problem
    counts = np.arange(len(sample.rows)) % 3 + 1
    seen = np.arange(sample.features.shape[1]) % 2 == 0
    weighted = EXACT.solve(sample, lambda _, scales: np.copyto(scales, seen[:, None]), counts)
    rows, labels = sample.rows.repeat(counts), sample.labels.repeat(counts)
    copied = EXACT.fit(Sample(sample.features[:, seen], rows, labels, sample.n_classes, 0))
    np.testing.assert_allclose(
        EXACT.load(weighted)(test), EXACT.load(copied)(test[:, seen]), atol=0.01
    )


def test_each_voter_has_its_own_share_of_the_columns_and_the_supports_are_vote_shares(problem):
    sample, test, _ = problem
    learner = BaggingRS(subspace=0.4, voters=7)
    arrays = learner.fit(sample)
    used = np.array([arrays[f"{voter}/weights"].any(axis=1) for voter in range(7)])
    assert (used.mean(axis=1) <= 0.4).all()
    assert used.any(axis=0).mean() > 0.5
    votes = learner.load(arrays)(test) * 7
    np.testing.assert_allclose(votes, votes.round(), atol=1e-9)
    np.testing.assert_allclose(votes.sum(axis=1), 7)
    assert (votes.max(axis=1) < 6.5).any()


def test_bagging_rs_scores_like_scikit_learns_bagging_of_liblinear(problem):
    sample, test, truth = problem
    given = sample.matrix(), sample.labels
    stock, again = (
        BaggingClassifier(LinearSVC(), 50, max_features=0.7, random_state=seed).fit(*given)
        for seed in (0, 1)
    )
    own = BaggingRSSVM(50).fit(*given)
    assert own.score(test, truth) == pytest.approx(stock.score(test, truth), abs=0.04)
    agreement = stock.score(test, again.predict(test))
    assert stock.score(test, own.predict(test)) > agreement - 0.05


def test_the_estimator_keeps_scikit_learns_contract():
    results = check_estimator(BaggingRSSVM(), on_skip=None, on_fail=None)
    assert [each["check_name"] for each in results if each["status"] == "failed"] == []


def test_boosting_weighs_each_voter_by_its_error_and_mends_training_errors(problem):
    sample, *_ = problem
    common = np.argsort(-(sample.features > 0).sum(axis=0), kind="stable")[:150]
    sample = replace(sample, features=sample.features[:, common])
    matrix, arrays, single = sample.matrix(), Boosting().fit(sample), SVM()
    error = np.mean(single.load(single.fit(sample))(matrix).argmax(axis=1) != sample.labels)
    assert arrays["says"][0] == pytest.approx(np.log((1 - error) / error))
    assert np.mean(Boosting().load(arrays)(matrix).argmax(axis=1) != sample.labels) < error


@pytest.mark.parametrize("count", [1, 3])
def test_neighbours_are_scikit_learns(count):
    random = np.random.default_rng(0)
    dense = (random.random((120, 30)) * (random.random((120, 30)) < 0.4)).astype(np.float32)
    labels, matrix = np.arange(80) % 3, csr_array(dense)
    learner = Neighbours(neighbours=count)
    score = learner.load(learner.fit(Sample(matrix, np.arange(80), labels, 3, 0)))
    expected = KNeighborsClassifier(count).fit(dense[:80], labels).predict_proba(dense[80:])
    np.testing.assert_allclose(score(matrix[80:]), expected)


def test_all_eight_methods_learn_and_survive_the_model_file(tickets, tmp_path):
    learners = ["bagging_rs", "svm", "bagging", "subspace", "boosting", "tree", "nb", "knn"]
    members = [*(f"{learner}:words@300" for learner in learners), "bagging_rs:tfidf"]
    options = {"bagging_rs": {"voters": 5}}
    model = WECClassifier("paper", members=members, folds=3, options=options).fit(*tickets)
    chance = 1 / len(model.classes_)
    assert all(model.scores_["members"][member]["accuracy"] > 2 * chance for member in members)
    model.save(tmp_path / "model.wec")
    loaded = load(tmp_path / "model.wec")
    assert loaded.members_ == members
    assert np.array_equal(loaded.predict_proba(tickets[0]), model.predict_proba(tickets[0]))


@pytest.mark.parametrize("member", ["svm:words@0", "svm:words@many", "svm:words@", "svm@5"])
def test_a_bad_selection_is_refused(member):
    with pytest.raises(InputError):
        Member.named(member)
