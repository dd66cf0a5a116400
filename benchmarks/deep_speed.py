"""Encoding and fine-tuning against the stock libraries, with the same model and lengths.

python benchmarks/deep_speed.py DATA encode   # needs `pip install sentence-transformers`
python benchmarks/deep_speed.py DATA tune     # needs `pip install accelerate`
python benchmarks/deep_speed.py DATA memory
"""

import argparse
import resource
import sys
import tempfile
import time
from dataclasses import astuple
from pathlib import Path

import numpy as np
from sets import Split, splits

from wec.ensemble.members import Member
from wec.features.text import Texts
from wec.target.target import Target

TOKENS = 128


def timed(work, *arguments):
    began = time.perf_counter()
    return work(*arguments), time.perf_counter() - began


def report(name: str, split: Split, logits: np.ndarray, seconds: float) -> None:
    predicted = np.array(Target.of(split.labels).classes)[logits.argmax(axis=1)]
    accuracy = np.mean(predicted == split.test_labels)
    error = np.sqrt(accuracy * (1 - accuracy) / len(predicted))
    print(f"{name}: {seconds:.1f} s, accuracy {100 * accuracy:.2f} ± {100 * error:.2f}", flush=True)


def encoder(model: str):
    member = Member.named(f"head:{model}", {model: {"tokens": TOKENS, "windows": 1}})
    return member, member.featuriser.load(member.featuriser.arrays())


def encode(model: str, split: Split) -> None:
    from sentence_transformers import SentenceTransformer

    stock = SentenceTransformer(model)
    stock.max_seq_length = TOKENS
    member, own = encoder(model)
    for name, embed in {"sentence-transformers": stock.encode, "wec": own}.items():
        test = embed(split.test_texts)  # which also warms it up
        vectors, seconds = timed(embed, split.texts)
        head = member.load(member.fit(vectors, Target.of(split.labels).labels, 0))
        report(name, split, head(test), seconds)


def tune(model: str, split: Split) -> None:
    import transformers as hf

    member = Member.named(model, {model: {"tokens": TOKENS, "min_steps": 0}})
    own, (classes, labels) = member.parts[model], astuple(Target.of(split.labels))
    own.fetch()
    arrays, seconds = timed(member.fit, Texts(split.texts), labels, 0)
    report("wec", split, member.load(arrays)(Texts(split.test_texts)), seconds)

    tokenizer = hf.AutoTokenizer.from_pretrained(model)
    rows, test = (
        [dict(tokenizer(text, truncation=True, max_length=TOKENS)) for text in texts]
        for texts in (split.texts, split.test_texts)
    )
    with tempfile.TemporaryDirectory() as folder:
        trainer = hf.Trainer(
            hf.AutoModelForSequenceClassification.from_pretrained(model, num_labels=len(classes)),
            hf.TrainingArguments(
                folder,
                per_device_train_batch_size=own.batch_size,
                num_train_epochs=own.epochs,
                learning_rate=own.learning_rate,
                save_strategy="no",
                report_to="none",
                disable_tqdm=True,
            ),
            train_dataset=[row | {"label": int(n)} for row, n in zip(rows, labels, strict=True)],
            processing_class=tokenizer,  # pads each batch to its longest text
        )
        _, seconds = timed(trainer.train)
        report("Trainer", split, trainer.predict(test).predictions, seconds)


def memory(model: str, split: Split) -> None:
    _, embed = encoder(model)
    for copies in (1, 2, 4, 8):
        vectors = embed([f"{text} {copy}" for copy in range(copies) for text in split.texts])
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        peak /= 2 ** (20 if sys.platform == "darwin" else 10)
        print(f"{len(vectors):,} texts: peak {peak:.0f} MB, vectors {vectors.nbytes >> 20} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("what", choices=["encode", "tune", "memory"])
    parser.add_argument("--model", default="FacebookAI/roberta-base")
    parser.add_argument("--set", default="trec6")
    parser.add_argument("--rows", type=int, help="Train on a sample of this size.")
    arguments = parser.parse_args()
    whole = splits(arguments.data, arguments.set)[0]
    rows = np.random.default_rng(0).permutation(len(whole.texts))[: arguments.rows]
    sample = ([column[row] for row in rows] for column in (whole.texts, whole.labels))
    split = Split(*sample, whole.test_texts, whole.test_labels)
    {"encode": encode, "tune": tune, "memory": memory}[arguments.what](arguments.model, split)


if __name__ == "__main__":
    main()
