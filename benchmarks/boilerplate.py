"""What boilerplate costs in accuracy and confidence, with and without its removal.

python benchmarks/boilerplate.py DATA [SET...] [--tuning] [--known] [--keep] [--rows N]

Each set's training file is split into rows to train on and rows to score. A cell is the accuracy
and the mean confidence.
"""

import argparse
import random
import re
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from sets import NAMES, splits

from wec import WECClassifier

GIVEN = [
    "Anna",
    "Ben",
    "Carla",
    "Dev",
    "Elif",
    "Femi",
    "Greta",
    "Hugo",
    "Ines",
    "Jon",
    "Kaori",
    "Luis",
    "Mei",
    "Nils",
    "Omar",
    "Priya",
]
FAMILY = [
    "Adams",
    "Brandt",
    "Costa",
    "Dubois",
    "Evans",
    "Fischer",
    "Gupta",
    "Haddad",
    "Ito",
    "Jones",
    "Kim",
    "Lopez",
    "Moreau",
]
MONTHS = ["January", "March", "May", "June", "August", "October"]

Change = Callable[[str], str]
draw = random.Random(0)


def filled(template: str) -> str:
    fields = {
        "name": lambda: f"{draw.choice(GIVEN)} {draw.choice(FAMILY)}",
        "date": lambda: f"{draw.randint(1, 28)} {draw.choice(MONTHS)} {draw.randint(2020, 2026)}",
        "number": lambda: str(draw.randint(10_000, 999_999)),
    }
    return re.sub(r"\{(\w+)\}", lambda field: fields[field[1]](), template)


def add(templates: list[str], before: float, share: float, text: str) -> str:
    """A `share` of the texts get one, and `before` is how often it comes first."""
    if draw.random() >= share:
        return text
    parts = [filled(draw.choice(templates)), text]
    return draw.choice([" ", "\n\n"]).join(parts if draw.random() < before else parts[::-1])


def cases(templates: dict[str, str]) -> dict[str, Change]:
    every = list(templates.values())
    return {name: partial(add, [own], 1, 1) for name, own in templates.items()} | {
        "any, after": partial(add, every, 0, 1),
        "any, in half": partial(add, every, 0.5, 0.5),
    }


def measure(name: str, options: argparse.Namespace, changes: dict[str, Change]) -> list[str]:
    split = splits(options.data, name)[0]
    rows = list(zip(split.texts, split.labels, strict=True))
    random.Random(1).shuffle(rows)
    count = min(1000, len(rows) // 3)
    held, truth = zip(*rows[:count], strict=True)
    texts, labels = zip(*rows[count : count + options.rows], strict=True)

    def fit(change: Change) -> WECClassifier:
        return WECClassifier(keep_boilerplate=options.keep).fit(list(map(change, texts)), labels)

    def cell(model: WECClassifier, change: Change) -> str:
        shares = model.predict_proba(list(map(change, held)))
        right = model.classes_[shares.argmax(axis=1)] == truth
        return f"{100 * right.mean():.1f} / {100 * shares.max(axis=1).mean():.0f}"

    clean = fit(str)
    cells = [cell(fit(own) if options.known else clean, own) for own in changes.values()]
    return [cell(clean, str), *cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", default=NAMES)
    parser.add_argument("--tuning", action="store_true", help="Not the held-out boilerplate.")
    parser.add_argument("--known", action="store_true", help="Training has the boilerplate too.")
    parser.add_argument("--keep", action="store_true", help="Do not remove boilerplate.")
    parser.add_argument("--rows", type=int, default=3000, help="The most rows to train on.")
    options = parser.parse_args()
    written = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    changes = cases(written["tuning" if options.tuning else "held_out"])
    print("| Set | Clean |", " | ".join(changes), "|")
    print("|---" * (len(changes) + 2) + "|")
    for name in options.sets:
        print(f"| `{name}` |", " | ".join(measure(name, options, changes)), "|", flush=True)


if __name__ == "__main__":
    main()
