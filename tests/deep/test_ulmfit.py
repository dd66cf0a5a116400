"""benchmarks/deep_fastai.py compares the same code with fastai itself."""

import pickle
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest
import torch

from wec import InputError, WECClassifier, WecError, load
from wec.deep.arrays import json_value, weight_tensors
from wec.deep.ulmfit import archive, classifier, language_model, words
from wec.deep.ulmfit.awd_lstm import AWDLSTM, Classifier, Dropouts, NextWord
from wec.deep.ulmfit.classifier import ULMFiT
from wec.deep.ulmfit.language_model import LanguageModel
from wec.ensemble.members import Member
from wec.target.target import Target

WIDTHS = [8, 12, 12, 8]
KNOWN = [*words.MARKERS, "the", "and", "bread", "zebra"]
OWN = {"pretrained": False, "embedding": 16, "hidden": 24, "layers": 2, "learning_rate": 2e-2}


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.fixture
def folder(tmp_path):
    """A language model in fastai's layout."""
    torch.manual_seed(0)
    state = {"0.encoder.weight": torch.randn(len(KNOWN), 8)}
    state["1.decoder.bias"] = torch.randn(len(KNOWN))
    for depth in range(3):
        layer = torch.nn.LSTM(*WIDTHS[depth : depth + 2]).state_dict()
        state[f"0.rnns.{depth}.weight_hh_l0_raw"] = layer.pop("weight_hh_l0")
        state |= {f"0.rnns.{depth}.module.{name}": value for name, value in layer.items()}
    (folder := tmp_path / "wt103-fwd").mkdir()
    torch.save(state, folder / "lstm_fwd.pth", _use_new_zipfile_serialization=False)
    (folder / "itos_wt103.pkl").write_bytes(pickle.dumps(KNOWN, 3))
    return folder


def packed(folder):
    with tarfile.open(folder.with_suffix(".tgz"), "w:gz") as tar:
        tar.add(folder, folder.name)
    return folder.with_suffix(".tgz")


def test_it_learns_from_the_users_texts_alone_if_told_to(topics, tmp_path):
    options = {"lm": OWN, "ulmfit": {"batch_size": 16}}
    model = WECClassifier(members=["ulmfit"], folds=2, options=options).fit(*topics(150))
    assert model.scores_["accuracy"] > 0.8
    model.save(tmp_path / "model.wec")
    assert load(tmp_path / "model.wec").score(*topics(30, seed=1)) > 0.8


def test_the_language_model_learns_what_comes_next():
    arrays = LanguageModel(**OWN, epochs=20, batch_size=2).fit(["a b c d"] * 100)[1].start
    shape = json_value(arrays["shape"])
    network = NextWord(len(shape["vocabulary"]), shape["widths"]).eval()
    network.body.load_state_dict(weight_tensors(arrays))
    ids = torch.tensor([words.Vocabulary(shape["vocabulary"])("a b c d")])
    assert network(ids[:, :-1])[0].argmax(2).tolist() == ids[:, 1:].tolist()


def test_known_words_keep_their_embedding_and_new_ones_start_from_the_mean(folder):
    original = torch.load(folder / "lstm_fwd.pth", weights_only=False)["0.encoder.weight"]
    arrays = LanguageModel(archive=str(folder), epochs=0).fit(["new bread new"])[1].start
    vocabulary = json_value(arrays["shape"])["vocabulary"]
    embedding = dict(zip(vocabulary, weight_tensors(arrays)["embedding.weight"], strict=True))
    expected = {"bread": original[-2], "zebra": original[-1], "new": original.mean(0)}
    for word, vector in expected.items():
        assert torch.allclose(embedding[word], vector, atol=2e-3)


def test_both_stages_resume(folder, topics, check_resumes):
    texts, labels = topics(24)
    member = Member.named("ulmfit", {"lm": {"archive": str(folder)}, "ulmfit": {"epochs": 3}})
    check_resumes(lambda: member.featuriser.fit(texts)[1].start)
    _, features = member.featuriser.fit(texts)
    check_resumes(lambda: member.fit(features, Target.of(labels).labels, 0))


def test_layers_unfreeze_from_the_top_with_falling_rates():
    network = Classifier(20, WIDTHS, 3, 0.5)
    groups = classifier.groups(network, ULMFiT())
    assert [group.first_epoch for group in groups] == [0, 1, 2, 3, 4]
    assert [group.rate for group in groups] == pytest.approx(np.geomspace(2e-3, 2e-5, 5))
    assert groups[-1].parameters[0] is network.body.embedding.weight
    assert max(g.first_epoch for g in classifier.groups(network, ULMFiT(epochs=2))) == 1


def test_without_pretraining_every_layer_learns_from_the_start():
    groups = classifier.groups(Classifier(20, WIDTHS, 3, 0.5), ULMFiT(), pretrained=False)
    assert {(group.first_epoch, group.rate) for group in groups} == {(0, 1e-2)}


@pytest.mark.parametrize("kind", ["word", "input", "weight", "hidden"])
def test_each_dropout_acts_in_training_alone(kind):
    torch.manual_seed(0)
    network = AWDLSTM(20, WIDTHS, Dropouts(0, 0, 0, 0, 0)._replace(**{kind: 0.5}))
    ids = torch.arange(2, 20).view(2, 9)
    before = network.eval()(ids)[0]
    dropped = network.train()(ids)[0]
    dropped.sum().backward()
    assert not torch.allclose(dropped, before)
    assert all(parameter.grad.any() for parameter in network.parameters())
    assert torch.equal(network.eval()(ids)[0], before)


def test_padding_changes_no_logit():
    network = Classifier(20, WIDTHS, 3, 0.5).eval()
    ids = torch.tensor([[2, 9, 10, 1, 1]])
    padded, plain = (network(own, own != 1) for own in (ids, ids[:, :3]))
    assert torch.allclose(padded, plain, atol=1e-6)


def test_an_archive_is_downloaded_once(folder, serve, tmp_path):
    address = f"{serve(tmp_path)}/{packed(folder).name}"
    from_folder = LanguageModel(archive=str(folder)).pin()
    assert LanguageModel(archive=str(packed(folder))).pin() == from_folder
    assert LanguageModel(archive=address).pin() == from_folder
    packed(folder).unlink()
    assert language_model.read_pretrained(address)[0] == KNOWN


def test_without_the_archive_there_is_no_fallback(folder, serve, tmp_path, topics):
    address = serve(tmp_path)
    (tmp_path / "cut.tgz").write_bytes(packed(folder).read_bytes()[:2000])
    shutil.rmtree(folder)
    for source, message in {
        f"{address}/gone.tgz": "Cannot download .* lm.pretrained to false",
        f"{address}/cut.tgz": "not a whole .tgz archive",
        str(folder): "does not hold a language model",
    }.items():
        with pytest.raises(WecError, match=message):
            WECClassifier(members=["ulmfit"], options={"lm": {"archive": source}}).fit(*topics(9))


@pytest.mark.parametrize("name", ["lstm_fwd.pth", "itos_wt103.pkl"])
def test_no_pickled_code_runs(folder, tmp_path, name):
    trap = Trap(tmp_path / "ran")
    if name.endswith("pth"):
        torch.save({"model": trap}, folder / name, _use_new_zipfile_serialization=False)
    else:
        (folder / name).write_bytes(pickle.dumps([*KNOWN, trap]))
    with pytest.raises(InputError, match=name):
        language_model.read_pretrained(str(folder))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_the_token_list_admits_strings_alone(tmp_path, protocol):
    path, tokens = tmp_path / "tokens.pkl", ["é", "\n", "x" * 300, *map(str, range(1500))] * 2
    path.write_bytes(pickle.dumps(tokens, protocol))
    assert archive.read_tokens(path) == tokens
    for other in (["a", 1], ["a", ["b"]], {"a": "b"}, [b"a"]):
        path.write_bytes(pickle.dumps(other, protocol))
        with pytest.raises(InputError, match="not a plain list of strings"):
            archive.read_tokens(path)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("I don't like NASA's Mr. Smith.", "i do n't like nasa 's xxmaj mr. xxmaj smith ."),
        ("WOW, sooo well-made: $3.50", "xxup wow , s xxrep 3 o well - made : $ 3.50"),
        ("no no no &amp; 你好", "xxwrep 3 no & 你 好"),
    ],
)
def test_tokens(text, tokens):
    assert words.tokenise(text) == ["xxbos", *tokens.split()]
