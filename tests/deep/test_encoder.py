import json
import shutil
import socket

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from wec import InputError, WECClassifier, WecError, load
from wec.deep import hardware, hub
from wec.deep.arrays import json_array, json_value
from wec.deep.encoder import Encoder
from wec.settings.method import Settings
from wec.training.planning import plan_members

TEXTS = ["Where is my card?", "The film is slow, but its last hour is a delight.", "no"]


def embed(model, texts, **options):
    return Encoder(model=str(model), **{"precision": "float32"} | options).fit(texts)[1]


def reference(model, texts, pool):
    inputs = [AutoTokenizer.from_pretrained(model)(text, return_tensors="pt") for text in texts]
    network = AutoModel.from_pretrained(model)
    with torch.no_grad():
        vectors = torch.stack([pool(network(**each).last_hidden_state[0]) for each in inputs])
    return torch.nn.functional.normalize(vectors).numpy()


def test_a_plain_encoder_gives_the_mean_of_its_states(tiny):
    expected = reference(tiny, TEXTS, lambda states: states.mean(0))
    np.testing.assert_allclose(embed(tiny, TEXTS), expected, atol=1e-3)


@pytest.mark.parametrize(
    ("config", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_max_tokens": False}, lambda s: s[0]),
        ({"pooling_mode": "lasttoken"}, lambda s: s[-1]),
        ({"pooling_mode_cls_token": False, "pooling_mode_max_tokens": True}, lambda s: s.amax(0)),
    ],
)
def test_a_model_keeps_its_own_pooling_and_prefix(tiny_folder, config, pool):
    (tiny_folder / "1_Pooling").mkdir()
    for name, value in {
        "modules.json": [{"path": "1_Pooling", "type": "sentence_transformers.models.Pooling"}],
        "1_Pooling/config.json": config,
        "config_sentence_transformers.json": {"prompts": {"Classification": "classify: "}},
    }.items():
        (tiny_folder / name).write_text(json.dumps(value))
    expected = reference(tiny_folder, [f"classify: {text}" for text in TEXTS], pool)
    np.testing.assert_allclose(embed(tiny_folder, TEXTS), expected, atol=1e-3)


@pytest.mark.parametrize("precision", ["int8", "bfloat16"])
def test_fewer_bits_change_little(tiny, monkeypatch, precision):
    exact = embed(tiny, TEXTS)
    monkeypatch.setenv("WEC_DEVICE", "cpu")
    monkeypatch.setattr(hardware, "choose_precision", lambda asked, int8: precision)
    cosines = (embed(tiny, TEXTS) * exact).sum(axis=1)
    assert 0.995 < cosines.min() < 1 - 1e-6


def test_in_int8_a_vector_does_not_depend_on_its_batch(tiny, monkeypatch, tickets):
    monkeypatch.setenv("WEC_DEVICE", "cpu")
    monkeypatch.setattr(hardware, "choose_precision", lambda asked, int8: "int8")
    encoder = Encoder(model=tiny)
    arrays, together = encoder.fit(tickets[0][:60])
    transform = encoder.load(arrays)
    alone = np.vstack([transform([text]) for text in tickets[0][:60:6]])
    np.testing.assert_allclose(alone, together[::6], atol=1e-6)


@pytest.mark.parametrize(
    ("flags", "frozen", "trained"),
    [
        ({}, "float32", "float32"),
        ({"avx512_vnni": 1}, "int8", "float32"),
        ({"avx512_vnni": 1, "avx512_bf16": 1}, "int8", "bfloat16"),
        ({"avx512_vnni": 1, "amx_bf16": 1}, "bfloat16", "bfloat16"),
    ],
)
def test_precision_follows_the_processor(monkeypatch, flags, frozen, trained):
    monkeypatch.setenv("WEC_DEVICE", "cpu")
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: flags)
    assert hardware.choose_precision("auto", int8=True) == frozen
    assert hardware.choose_precision("auto") == trained
    assert hardware.choose_precision("float32", int8=True) == "float32"


def test_the_end_of_a_long_text_counts_and_the_share_is_told(tiny, topics):
    texts, labels = topics(60)
    texts = [f"{'well so then ' * 12 * (row % 2)}{text}" for row, text in enumerate(texts)]
    model = WECClassifier(members=[f"head:{tiny}"], options={tiny: {"tokens": 16}}, folds=2)
    model.set_params(keep_boilerplate=True).fit(texts, labels)
    assert model.score(texts[1::2], labels[1::2]) > 0.9
    assert any(n.startswith("50.0% of the texts exceed") for n in model.model_.training["notes"])


def test_odd_texts_get_vectors(tiny):
    vectors = embed(tiny, ["", " ", "\ud800", "[SEP] [PAD]", "字" * 3000, ""])
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)


def test_a_saved_model_needs_neither_its_folder_nor_the_hub(tiny_folder, topics, tmp_path):
    members = [f"head:{tiny_folder}", f"svm:{tiny_folder}"]
    model = WECClassifier(members=members, folds=2).fit(*topics(60))
    model.save(tmp_path / "model.wec")
    shutil.rmtree(tiny_folder)
    unseen = ["a pizza and a salad", "a hurricane and a flood", "a basketball player"]
    loaded = load(tmp_path / "model.wec")
    assert list(loaded.predict(unseen)) == ["food", "weather", "sport"]
    assert np.array_equal(loaded.predict_proba(unseen), model.predict_proba(unseen))


def test_other_languages_get_the_multilingual_model(tiny, tiny_folder):
    options = {tiny: {"multilingual": str(tiny_folder)}}
    settings = Settings.of({"members": f"head:{tiny}", "options": options})
    (member,), notes = plan_members(settings, ["Meine Karte ist nicht angekommen"])
    assert member.featuriser.model == str(tiny_folder.resolve())
    assert "do not look English" in notes[0]
    (member,), notes = plan_members(settings, ["My card has not come"])
    assert (member.featuriser.model, notes) == (tiny, [])


def test_a_changed_folder_is_another_revision(tiny_folder):
    before = hub.identify(str(tiny_folder), None)
    with (tiny_folder / "vocab.txt").open("a") as vocabulary:
        vocabulary.write("another\n")
    assert hub.identify(str(tiny_folder), None) != before


def test_a_models_own_code_never_runs(tiny_folder, tmp_path):
    (tiny_folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\n")
    config = json.loads((tiny_folder / "config.json").read_text())
    config["auto_map"] = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    (tiny_folder / "config.json").write_text(json.dumps(config))
    encoder = Encoder(model=str(tiny_folder))
    arrays, vectors = encoder.fit(TEXTS)
    named = {"attn_implementation": "not-a-kernel", "_attn_implementation": "not-a-kernel"}
    arrays["config"] = json_array(json_value(arrays["config"]) | named)
    assert np.array_equal(encoder.load(arrays)(TEXTS), vectors)
    (tiny_folder / "config.json").write_text(json.dumps(config | {"model_type": "own"}))
    with pytest.raises(InputError, match="never runs a model's own code"):
        embed(tiny_folder, TEXTS)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("lost", "message"),
    [
        ("config.json", "is not a model's folder"),
        ("model.safetensors", "Cannot load"),
        ("vocab.txt", "tokenizer"),
    ],
)
def test_an_incomplete_folder_is_explained(tiny_folder, lost, message):
    (tiny_folder / lost).unlink()
    with pytest.raises(InputError, match=message):
        embed(tiny_folder, TEXTS)


@pytest.fixture
def hub_at(monkeypatch):
    from huggingface_hub import constants
    from huggingface_hub.utils import _http

    def point(address):
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(_http.time, "sleep", lambda seconds: None)

    return point


def test_a_wrong_name_is_explained(hub_at, serve, tmp_path):
    hub_at(serve(tmp_path))
    for name in ("nobody/nothing", "not/a/name"):
        with pytest.raises(InputError, match=f"has no model '{name}'"):
            hub.identify(name, None)


def test_an_unreachable_hub_is_explained_and_a_downloaded_model_still_works(hub_at, tiny):
    pinned = hub.identify(tiny, None)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        hub_at(f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(WecError, match="Cannot reach the Hugging Face hub"):
            hub.identify("nobody/nothing", None)
        assert hub.identify(tiny, None) == pinned


def test_the_familiarity_uses_the_encoder(tiny, tickets, tmp_path):
    options = {"minilm": {"model": str(tiny)}}
    model = WECClassifier(members=["head:minilm"], folds=2, options=options).fit(*tickets)
    model.save(tmp_path / "m.wec")
    before = load(tmp_path / "m.wec").label(tickets[0][:5], scores=True)["familiarity"]
    model.model_.familiarity["vectors/vectors"][:] = 0
    after = model.label(tickets[0][:5], scores=True)["familiarity"]
    assert all(np.less(after, before))
