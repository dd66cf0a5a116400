"""Pretrained models of unusual kinds, each tiny and with random weights."""

import json
import shutil
import string

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from wec import InputError
from wec.deep import hardware
from wec.deep.encoder import Encoder
from wec.deep.tokens import Tokens
from wec.deep.transformer import Transformer
from wec.features.text import Texts
from wec.learners.protocol import Sample

TEXTS = ["the bread and soup", "a goal", "rain and snow and wind", "tennis"]
SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "vocab_size": 400}
RELATIVE = {"relative_attention": True, "pos_att_type": ["p2c", "c2p"]}


def build(folder, kind="bert", **config):
    """A model with a tokenizer that knows single letters."""
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **SIZES | config)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    letters = [start + letter for start in ("", "##") for letter in string.ascii_lowercase]
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters]
    tokenizer = transformers.BertTokenizer({word: number for number, word in enumerate(words)})
    tokenizer.save_pretrained(folder)
    return folder


def embed(folder, **options):
    return Encoder(model=str(folder), **{"precision": "float32"} | options).fit(TEXTS)[1]


def tune(folder, **options):
    learner = Transformer(model=str(folder), epochs=1, min_steps=0, **options)
    arrays = learner.fit(Sample(Texts(TEXTS), np.arange(4), np.array([0, 1, 2, 1]), 3, 0))
    return learner.load(arrays)(Texts(TEXTS))


def remove_weights(folder, part):
    weights = load_file(folder / "model.safetensors")
    kept = {name: value.clone() for name, value in weights.items() if part not in name}
    assert len(kept) < len(weights)
    save_file(kept, folder / "model.safetensors")


@pytest.mark.parametrize("use", [embed, tune])
def test_only_the_head_and_the_pooler_may_be_missing(tmp_path, use):
    remove_weights(build(tmp_path), "pooler")
    assert np.isfinite(use(tmp_path)).all()
    remove_weights(tmp_path, "layer.1.output.dense")
    with pytest.raises(InputError, match=r"lacks 2 of the weights .*layer\.1\.output\.dense"):
        use(tmp_path)


@pytest.mark.parametrize("use", [embed, tune])
def test_weights_of_another_shape_are_refused(tmp_path, use):
    config = json.loads((build(tmp_path) / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps(config | {"vocab_size": 500}))
    with pytest.raises(InputError, match=r"lacks 1 of the weights .*word_embeddings"):
        use(tmp_path)


def test_a_head_for_other_classes_is_replaced(tmp_path):
    kind = transformers.AutoModelForSequenceClassification
    kind.from_pretrained(build(tmp_path / "bare"), num_labels=5).save_pretrained(build(tmp_path))
    assert tune(tmp_path).shape == (4, 3)


@pytest.mark.parametrize("zipped", [False, True])
def test_pickled_weights_are_read_in_both_of_torchs_formats(tmp_path, zipped):
    expected = embed(build(tmp_path))
    weights = load_file(tmp_path / "model.safetensors")
    torch.save(weights, tmp_path / "pytorch_model.bin", _use_new_zipfile_serialization=zipped)
    (tmp_path / "model.safetensors").unlink()
    assert np.array_equal(embed(tmp_path), expected)


@pytest.mark.parametrize(
    ("kind", "config"),
    [("t5", {"d_ff": 16}), ("distilbert", {}), ("modernbert", {"pad_token_id": 0})],
)
def test_layers_cuts_any_architecture(tmp_path, kind, config):
    build(tmp_path, kind, **config)
    whole, cut = (Encoder(model=str(tmp_path), layers=layers) for layers in (None, 1))
    assert len(cut.arrays()) < len(whole.arrays())
    assert not np.array_equal(embed(tmp_path, layers=1), embed(tmp_path))


@pytest.mark.parametrize("kind", ["deberta", "deberta-v2"])
def test_deberta_runs_at_every_precision(tmp_path, monkeypatch, kind):
    monkeypatch.setenv("WEC_DEVICE", "cpu")
    exact = embed(build(tmp_path, kind, **RELATIVE))
    assert np.isfinite(tune(tmp_path, precision="bfloat16")).all()
    for precision in ("bfloat16", "int8"):
        monkeypatch.setattr(hardware, "choose_precision", lambda asked, int8, p=precision: p)
        assert (embed(tmp_path) * exact).sum(axis=1).min() > 0.99


def without_tokenizer(folder):
    for path in folder.glob("tokenizer*"):
        path.unlink()
    return folder


def test_deberta_with_only_a_sentencepiece_vocabulary(tmp_path, tickets):
    sentencepiece = pytest.importorskip("sentencepiece")
    path = without_tokenizer(build(tmp_path, "deberta-v2")) / "spm.model"
    special = {"pad": "[PAD]", "bos": "[CLS]", "eos": "[SEP]", "unk": "[UNK]"}
    with path.open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(tickets[0]),
            model_writer=file,
            vocab_size=200,
            num_threads=1,
            **{f"{name}_id": number for number, name in enumerate(special)},
            **{f"{name}_piece": piece for name, piece in special.items()},
        )
    expected = sentencepiece.SentencePieceProcessor(str(path)).encode(TEXTS[0])
    assert list(Tokens.from_folder(tmp_path, 64).head_and_tail(TEXTS)[0]) == [1, *expected, 2]


@pytest.mark.parametrize("name", ["ByT5Tokenizer", "BertweetTokenizer"])
def test_a_tokenizer_in_python_is_saved_with_the_model(tmp_path, name):
    folder = without_tokenizer(build(tmp_path / "model"))
    (folder / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": name}))
    words = [letter + end for letter in string.ascii_lowercase for end in ("", "@@")]
    (folder / "vocab.txt").write_text("".join(f"{word} 1\n" for word in [*words, "th@@"]))
    (folder / "bpe.codes").write_text("t h 1\n")
    expected = transformers.AutoTokenizer.from_pretrained(folder)(TEXTS).input_ids
    encoder = Encoder(model=str(folder))
    arrays, vectors = encoder.fit(TEXTS)
    shutil.rmtree(folder)
    tokens = Tokens.from_arrays(arrays)
    assert [list(ids) for ids in tokens.head_and_tail(TEXTS)] == expected
    assert np.array_equal(encoder.load(arrays)(TEXTS), vectors)
    assert list(tokens.head_and_tail(["a </s> b"])[0]).count(tokens.after[0]) == 1
    assert np.isfinite(encoder.load(arrays)(["", "\ud800"])).all()
