"""ULMFiT against fastai, on a full-size model that fastai builds and saves with random weights.

python benchmarks/deep_fastai.py DATA

It needs fastai beside wec. That brings spaCy and torchvision, so use an environment of its own.
"""

import argparse
import pickle
import tarfile
import tempfile
from difflib import SequenceMatcher
from pathlib import Path

import torch
from fastai.learner import save_model
from fastai.text.core import SpacyTokenizer, TokenizeWithRules
from fastai.text.learner import load_ignore_keys, match_embeds
from fastai.text.models import AWD_LSTM, get_language_model, get_text_classifier
from sets import splits

from wec.deep.ulmfit import words
from wec.deep.ulmfit.awd_lstm import Classifier, NextWord
from wec.deep.ulmfit.language_model import read_pretrained, renumbered

WIDTHS = [400, 1152, 1152, 400]
CLASSES = 6


def compare(name: str, ours: torch.Tensor, theirs: torch.Tensor) -> None:
    gap = (ours - theirs).abs().max().item()
    print(f"{name}: logits differ by at most {gap:.1e}; their deviation is {theirs.std():.2f}")
    assert gap < 1e-3 * theirs.std()


def archive_by_fastai(tokens: list[str], folder: Path) -> tuple[dict, str]:
    model = get_language_model(AWD_LSTM, len(tokens))
    for weights in model.parameters():  # large enough for every gate and bias to matter
        weights.normal_(0, 0.05 if weights.ndim > 1 else 0.3)
    save_model(folder / "lstm_fwd.pth", model, None, with_opt=False)
    (folder / "itos_wt103.pkl").write_bytes(pickle.dumps(tokens))
    with tarfile.open(folder / "wt103-fwd.tgz", "w:gz", compresslevel=1) as tar:
        for name in ("lstm_fwd.pth", "itos_wt103.pkl"):
            tar.add(folder / name, f"wt103-fwd/{name}")
    return model.state_dict(), str(folder / "wt103-fwd.tgz")


@torch.no_grad()
def networks(texts: list[str]) -> None:
    torch.manual_seed(0)
    known = words.choose_vocabulary(texts[::2], [], 2000)
    vocabulary = words.choose_vocabulary(texts, [], 3000)  # with new words, in another order
    with tempfile.TemporaryDirectory() as folder:
        saved, archive = archive_by_fastai(known, Path(folder))
        tokens, state = read_pretrained(archive)
    ours = NextWord(len(vocabulary), WIDTHS).eval()
    ours.load_state_dict(renumbered(state, tokens, vocabulary))
    theirs = get_language_model(AWD_LSTM, len(vocabulary)).eval()
    load_ignore_keys(theirs, match_embeds(saved, known, vocabulary))
    to_ids = words.Vocabulary(vocabulary)
    pieces = [torch.tensor(to_ids(text)) for text in [" ".join(texts[:12]), *texts[:7]]]
    compare("Language model", ours(pieces[0][None])[0], theirs(pieces[0][None])[0])

    reference = get_text_classifier(AWD_LSTM, len(vocabulary), CLASSES).eval()
    reference[0].module.load_state_dict(theirs[0].state_dict())
    head = [each for each in reference[1].state_dict().values() if each.is_floating_point()]
    classifier = Classifier(len(vocabulary), WIDTHS, CLASSES, 0.5).eval()
    classifier.body.load_state_dict(ours.body.state_dict())
    own = [each for each in classifier.head.state_dict().values() if each.is_floating_point()]
    for mine, other in zip(own, head, strict=True):
        mine.copy_(other.uniform_(0.5, 1.5) if other.ndim == 1 else other)
    ids = torch.nn.utils.rnn.pad_sequence(pieces, True, words.PAD)
    expected = torch.cat([reference(piece[None])[0] for piece in pieces])
    compare("Classifier", classifier(ids, ids != words.PAD), expected)


def tokenizers(name: str, texts: list[str]) -> None:
    same = total = 0
    for text, theirs in zip(texts, TokenizeWithRules(SpacyTokenizer())(texts), strict=True):
        blocks = SequenceMatcher(None, words.tokenise(text), list(theirs), False)
        same += sum(block.size for block in blocks.get_matching_blocks())
        total += len(theirs)
    print(f"{name}: wec finds {same / total:.1%} of fastai's {total:,} tokens")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data
    networks(splits(folder, "trec6")[0].texts)
    for name in ("trec6", "agnews", "deception"):
        tokenizers(name, splits(folder, name)[0].texts[:500])


if __name__ == "__main__":
    main()
