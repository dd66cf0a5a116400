"""Reported accuracy against that on fresh texts, when the training rows are full of copies.

python benchmarks/near_copies.py DATA [SET...]
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sets import splits

from wec import InputError, WECClassifier

PRECISION = 0.95
NAMES = "Ada Bruno Chen Dalia Emeka Farah Goran Hana Ivan Jorge Keiko Lars Mina Noor Omar".split()  # noqa: SIM905
TOWNS = "Accra Bergen Cusco Delft Evora Fez Graz Hue Izmir Jaipur Kobe Lyon".split()  # noqa: SIM905
SIGN_OFFS = ["Thanks, {}", "Kind regards, {}", "Sent from my phone", "Please get back to me. {}"]
AUTOMATIC = "I am out of the office until Monday and will answer your message when I am back."

type Rows = list[tuple[str, str]]


def replies(rows: Rows, draw: random.Random) -> Iterator[tuple[str, str]]:
    """1,200 texts, each also with "Re:" before it and with a sign-off after it."""
    for text, label in rows[:1200]:
        sign_off = draw.choice(SIGN_OFFS).format(draw.choice(NAMES))
        yield from ((each, label) for each in (text, f"Re: {text}", f"{text}\n{sign_off}"))


def threads(rows: Rows, draw: random.Random) -> Iterator[tuple[str, str]]:
    """1,200 texts, each also quoted under a few words from elsewhere, and that quoted again."""
    for text, label in rows[:1200]:
        for _ in range(3):
            yield text, label
            opening = " ".join(draw.choice(rows[1200:])[0].split()[:5])
            text = f"{opening}\n{draw.choice(NAMES)} wrote:\n> {text}"


def templates(rows: Rows, draw: random.Random) -> Iterator[tuple[str, str]]:
    """400 texts, each filled in ten times with a name, a town and a number."""
    for text, label in rows[:400]:
        words = text.split()
        head, tail = " ".join(words[: len(words) // 2]), " ".join(words[len(words) // 2 :])
        for _ in range(10):
            name, town = draw.choice(NAMES), draw.choice(TOWNS)
            yield f"{name} here: {head} {town} {tail} (order {draw.randrange(10**6)})", label


def repeated(rows: Rows, draw: random.Random) -> Iterator[tuple[str, str]]:
    """1,200 texts, and 700 identical automatic replies under one of their labels."""
    yield from rows[:1200] + [(AUTOMATIC, draw.choice(rows)[1])] * 700


def none(rows: Rows, draw: random.Random) -> Iterator[tuple[str, str]]:
    """The set as it is, which shows what false alarms cost."""
    yield from rows[:8000]


def measure(folder: Path, name: str) -> Iterator[str]:
    split = splits(folder, name)[0]
    rows = list(zip(split.texts, split.labels, strict=True))
    random.Random(0).shuffle(rows)
    # Fresh texts come from the training file too, as some test files have other class shares.
    rows, unseen = rows[:-2400], rows[-2400:]
    for build in (replies, threads, templates, repeated, none):
        draw = random.Random(1)
        model = WECClassifier().fit(*zip(*build(rows, draw), strict=True))
        fresh = unseen
        if build not in (repeated, none):
            fresh = [*build(unseen, draw), *build(unseen[::-1], draw)]
        texts, labels = map(np.array, zip(*fresh, strict=True))
        try:
            given = np.array(model.label(texts, min_precision=PRECISION)["prediction"], object)
            kept = given.astype(bool)
            promise = f"{np.mean(given[kept] == labels[kept]):.1%} on {kept.mean():.0%}"
        except InputError:
            promise = "cannot be reached"
        yield (
            f"| `{name}` | {build.__name__} | {model.scores_['rows']:,} "
            f"| {model.scores_['accuracy']:.1%} | {model.score(texts, labels):.1%} | {promise} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", default=["mr", "agnews", "banking77", "trec6"])
    arguments = parser.parse_args()
    print(f"| Set | Copies | Rows counted | Reported | Fresh | Precision, asked {PRECISION} |")
    print("|---|---|---|---|---|---|")
    for name in arguments.sets:
        for line in measure(arguments.data, name):
            print(line, flush=True)


if __name__ == "__main__":
    main()
