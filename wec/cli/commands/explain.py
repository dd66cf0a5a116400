"""`wec explain`."""

import json
import sys
from dataclasses import asdict
from itertools import zip_longest
from typing import Annotated

from typer import Argument, Option

from wec.cli import flags
from wec.cli.terminal import print_notes, print_table, printable
from wec.errors import InputError
lazy from wec.data import limits
lazy from wec.data.in_memory import as_texts
lazy from wec.data.table import is_undecodable
lazy from wec.model.file import read_model
lazy from wec.prediction.labelling import Labeller
lazy from wec.trust.explanation import MAX_CHARACTERS, Explanation, Word
lazy from wec.trust.explanation import explain as explain_text
lazy from wec.versions.references import resolve


def explain(
    model_path: flags.Model,
    text: Annotated[
        str, Argument(metavar="TEXT", help="Explain this text. Give - to read it from stdin.")
    ],
    top: Annotated[int, Option(metavar="N", help="Show up to N words on each side.")] = 10,
    store: flags.Store = None,
    as_json: flags.Json = False,
) -> None:
    """Show each member's vote on a text, and the words for and against its label."""
    labeller = Labeller(read_model(resolve(model_path, store)))
    if text == "-":
        data = sys.stdin.buffer.read(4 * limits.MAX_TEXT_CHARACTERS + 4)
        text = data.decode("utf-8-sig", "surrogateescape")
    [text] = as_texts([text])
    if is_undecodable(text):
        raise InputError("The text is not valid UTF-8. Convert it first.")
    found = explain_text(labeller, text, top)
    if found.truncated:
        print_notes(f"Words were sought in the first {MAX_CHARACTERS:,} characters.")
    if as_json:
        print(json.dumps(asdict(found)))
    else:
        _print(found)


def _print(found: Explanation) -> None:
    def cells(word: Word | None) -> list[str]:
        return [word.word, f"{word.effect:+.2f}"] if word else ["", ""]

    note = f" ({found.note})" if found.note else ""
    print(printable(f"{found.prediction}, with a confidence of {found.confidence:.2%}{note}"))
    print_table(
        ["member", "vote", "confidence", "support for the label", "weight"],
        [[v.member, str(v.vote), v.confidence, v.support, v.weight] for v in found.members],
    )
    if pairs := list(zip_longest(found.words_for, found.words_against)):
        print_table(["for", "effect", "against", "effect"], [cells(a) + cells(b) for a, b in pairs])
        print("An effect is what a word adds to the log odds of the label.")
