"""Settings, names and plans. Little here needs the extra."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from wec import InputError, WECClassifier, WecError
from wec.data.folds import Folds
from wec.deep import part
from wec.deep.language import is_english
from wec.ensemble.members import UNKNOWN_CLASS, Member
from wec.learners.head import Head
from wec.learners.protocol import Sample
from wec.settings.method import Settings
from wec.settings.run import Run
from wec.training.preflight import check_run
from wec.training.steps import refold


@pytest.mark.parametrize("preset", ["balanced", "best", "paper-deep"])
def test_without_the_extra_the_install_command_comes_first(monkeypatch, tickets_csv, preset):
    monkeypatch.setattr(part, "find_spec", lambda name: None)
    with pytest.raises(WecError, match=r'pip install "\.\[deep\]"'):
        check_run(Run.of({"data": tickets_csv, "preset": preset}))
    with pytest.raises(WecError, match=r'pip install "\.\[deep\]"'):
        WECClassifier(preset).fit(["a", "b"], ["a", "b"])


def test_sparse_training_imports_no_deep_library():
    code = (
        "import sys, wec; wec.WECClassifier(time_limit='1m', members=['svm:words', 'mnb:words'])"
        ".fit(['a b', 'c d'] * 4, [0, 1] * 4); "
        "assert not {'torch', 'transformers', 'huggingface_hub'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"members": "bert:words"}, "Write bert:text"),
        ({"members": "svm:text"}, "Only a network reads text"),
        ({"members": "head:words"}, "head reads an encoder"),
        ({"members": "nb:minilm"}, "Write head:minilm"),
        ({"options": {"bert": {"epochs": 1}}}, "no member of this run uses"),
        ({"options": {"svm": {"cost": 1}}}, "takes no options"),
        ({"members": "bert", "options": {"bert": {"epoch": 1}}}, "Unknown option bert.epoch"),
        ({"members": "bert", "options": {"bert": {"folds": 1}}}, "Bad option bert.folds = 1"),
        *(({"time_limit": bad}, "Bad time limit") for bad in ("soon", "0m", -5, "nan", "1m30")),
    ],
)
def test_bad_settings_are_explained(extra, settings, message):
    with pytest.raises(InputError, match=message):
        Settings.of(settings)


@pytest.mark.parametrize(
    ("limit", "seconds"), [("90s", 90), ("10 min", 600), ("1h30m", 5400), (2.5, 2.5), ("45", 45)]
)
def test_time_limits(limit, seconds):
    assert Settings.of({"time_limit": limit}).time_limit == seconds


def test_options_from_a_run_file_are_typed(extra):
    given = {"lm": {"pretrained": "false"}, "ulmfit": {"epochs": "2"}}
    method = Settings.of({"members": "ulmfit", "options": given}).method
    assert method["options"] == {"lm": {"pretrained": False}, "ulmfit": {"epochs": 2}}
    assert given["ulmfit"] == {"epochs": "2"}
    assert Settings.of(method).method == method


def test_a_name_with_a_slash_is_a_pretrained_model():
    assert Member.named("head:some/encoder").reads_vectors
    assert str(Member.named("some/network")) == "some/network:text"


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("Password reset link broken again", True),
        ("The café charged me twice", True),
        ("Meine Karte ist nicht angekommen", False),
        ("No puedo entrar en mi cuenta", False),
        ("Je n'ai pas reçu ma commande", False),
        ("iPhone 新款上市", False),
        ("Карта не пришла", False),
    ],
)
def test_language(text, english):
    assert is_english([text]) == english


def test_fewer_folds_keep_each_rows_logits():
    own, common = (Folds(at, at >= 0, at) for at in np.array([[0, 1, 1, 0, -1], [2, 0, 1, 1, -1]]))
    held_out = [np.array([[0, 1, 2], [3, 4, UNKNOWN_CLASS]]), np.array([[5, 6, 7], [8, 9, 10]])]
    parts = [part.tolist() for part in refold(held_out, own, common)]
    assert parts == [[[5, 6, 7]], [[8, 9, 10], [3, 4, 3]], [[0, 1, 2]]]


def test_the_head_is_logistic_regression():
    random = np.random.default_rng(0)
    labels = np.arange(300) % 4
    vectors = (random.normal(size=(300, 20)) + np.eye(20)[labels] + 5).astype(np.float32)
    head = Head()
    logits = head.load(head.fit(Sample(vectors, np.arange(300), labels, 4, 0)))(vectors)
    expected = LogisticRegression(
        alpha=vectors.var(axis=0).sum() / head.cost, tol=1e-8, max_iter=999
    )
    shares = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    np.testing.assert_allclose(
        shares, expected.fit(vectors, labels).predict_proba(vectors), atol=0.02
    )
