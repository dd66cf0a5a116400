import numpy as np
import pytest
import torch

from wec import InputError, WECClassifier, load
from wec.deep import hub
from wec.deep.batching import shuffled_batches
from wec.deep.dropout import QuickDropout
from wec.deep.epochs import TrainingPlan
from wec.deep.tokens import Tokens
from wec.ensemble.members import Member
from wec.features.text import Texts
from wec.target.target import Target

QUICK = {"epochs": 3, "min_steps": 0, "learning_rate": 1e-3, "batch_size": 8}


def fit(model, texts, labels, **options):
    member = Member.named("transformer", {"transformer": QUICK | {"model": str(model)} | options})
    return member.fit(Texts(texts), Target.of(labels).labels, 0)


def test_it_learns_and_is_saved_whole(tiny, topics, tmp_path):
    state = torch.get_rng_state()
    model = WECClassifier(members=[tiny], options={tiny: QUICK}).fit(*topics(90))
    assert torch.equal(torch.get_rng_state(), state)
    assert model.scores_["accuracy"] > 0.9
    model.save(tmp_path / "model.wec")
    assert load(tmp_path / "model.wec").score(*topics(30, seed=1)) > 0.9


def test_supports_are_out_of_fold(tiny, tickets):
    texts = [text[:40] for text in tickets[0][:64]]
    labels = np.random.default_rng(0).permutation(64) % 4
    model = WECClassifier(members=[tiny], options={tiny: QUICK | {"epochs": 16}}).fit(texts, labels)
    by_member = model.model_.map(lambda logits: logits[:, 0].argmax(axis=1), texts)
    assert (by_member == labels).mean() > 0.9  # it can learn noise by heart
    assert model.scores_["members"][f"{tiny}:text"]["accuracy"] < 0.5


def test_an_interrupted_fit_resumes(tiny, topics, check_resumes):
    check_resumes(lambda: fit(tiny, *topics(16)))


def test_the_lowest_layers_can_stay_frozen(tiny, topics):
    one, other = (fit(tiny, *topics(12, seed), frozen=0.5, epochs=1) for seed in (0, 1))
    changed = {name for name in one if not np.array_equal(one[name], other[name])}
    assert any("layer.1." in name for name in changed)
    assert not any("layer.0." in name or "embeddings" in name for name in changed)


def test_a_decoder_without_a_padding_token_learns(tiny, topics, tmp_path):
    from transformers import AutoTokenizer, GPT2Config, GPT2Model

    torch.manual_seed(0)
    config = GPT2Config(vocab_size=30522, n_embd=16, n_layer=1, n_head=2, n_positions=32)
    GPT2Model(config).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(tiny, pad_token=None).save_pretrained(tmp_path)
    texts, labels = topics(90)
    arrays = fit(tmp_path, texts, labels, learning_rate=2e-2, frozen=0, epochs=5)
    logits = Member.named("transformer").load(arrays)(Texts(texts))
    assert (logits.argmax(axis=1) == Target.of(labels).labels).mean() > 0.9


def test_divergence_is_explained(tiny, topics):
    with pytest.raises(InputError, match="Lower the option learning_rate"):
        fit(tiny, *topics(24), learning_rate=1e30)


def test_bert_has_the_papers_settings():
    bert = Member.named("bert").parts["bert"]
    assert bert.model == "google-bert/bert-base-uncased"
    assert (bert.batch_size, bert.learning_rate, bert.warmup) == (32, 2e-5, 0.1)
    assert (bert.epochs, bert.min_steps, bert.tokens, bert.frozen) == (3, 0, 128, 0)


def test_a_long_text_keeps_its_head_and_tail(tiny):
    tokens = Tokens.from_folder(hub.download(tiny, None), 16)
    long, short = tokens.head_and_tail([f"first {'and ' * 99}last", "first last"])
    assert len(long) == 16
    assert [*long[:2], *long[-2:]] == list(short)


def test_batches_hold_each_row_once_with_little_padding():
    random = np.random.default_rng(0)
    lengths = random.integers(5, 100, 3001)
    batches = shuffled_batches(lengths, 30, random)
    assert sorted(np.concatenate(batches)) == list(range(3001))
    assert {len(rows) for rows in batches} == {29, 30}
    assert sum(len(rows) * lengths[rows].max() for rows in batches) < 1.1 * lengths.sum()


def test_the_rate_is_a_slanted_triangle():
    plan = TrainingPlan(1, list, len, sum, warmup=0.1, floor=1 / 32)
    shares = [plan.rate_share(progress) for progress in (0, 0.05, 0.1, 0.55, 1)]
    assert shares == pytest.approx([1 / 32, 33 / 64, 1, 33 / 64, 1 / 32])


def test_quick_dropout_drops_its_share_in_every_place_and_keeps_the_mean():
    torch.manual_seed(0)
    layer, ones = QuickDropout(0.1), torch.ones(50_001, 4)
    outputs = layer(ones)
    np.testing.assert_allclose((outputs == 0).float().mean(0), 0.1, atol=0.01)
    np.testing.assert_allclose(outputs.mean(0), 1, atol=0.01)
    assert torch.equal(layer.eval()(ones), ones)
