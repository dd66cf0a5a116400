"""Rasa's training data in YAML. Synonyms, regular expressions and lookup tables are no rows."""

import re
from collections.abc import Iterator
from dataclasses import replace

lazy import yaml

from wec.data import limits
from wec.data.decoding import read_text
from wec.data.sources import File
from wec.data.table import Row, Table
from wec.errors import InputError

_NLU = re.compile(r"(?:^|[\r\n])nlu:[ \t]*(?:#.*)?[\r\n]")
# [text](entity), [text]{"entity": ...} or [text][{"entity": ...}, ...]
_ENTITY = re.compile(r"\[([^\[\]]+)\](?:\([^()]+\)|\{[^{}]+\}|\[\s*\{[^\[\]]*\])")


def recognises(head: str, suffix: str) -> bool:
    return (suffix in (".yml", ".yaml") or "- intent:" in head) and bool(_NLU.search(head))


def read(file: File, encoding: str) -> Table:
    whole = replace(file, max_bytes=min(file.max_bytes, limits.MAX_JSON_DOCUMENT_BYTES))
    try:
        # Nodes know their lines, and keep intents such as `yes` and `007` as written.
        documents = list(yaml.compose_all(read_text(whole, encoding), yaml.SafeLoader))
    except (yaml.YAMLError, RecursionError) as error:
        reason = " ".join(str(error).split())
        raise InputError(f"{file.name} is not valid YAML ({reason}). Mend it there.") from error

    def rows() -> Iterator[Row]:
        for item in (each for root in documents for each in _items(_field(root, "nlu"))):
            if isinstance(intent := _field(item, "intent"), yaml.ScalarNode):
                for number, text, problem in _examples(_field(item, "examples")):
                    cells = {"text": _ENTITY.sub(r"\1", text).strip(), "intent": intent.value}
                    yield Row(number, cells, problem)

    return Table(file.name, ["text", "intent"], rows, label_columns=["intent"])


def _examples(node: yaml.Node | None) -> Iterator[tuple[int, str, str]]:
    """A block of lines that start with a dash, or a list whose items may carry metadata."""
    if isinstance(node, yaml.ScalarNode):
        first = node.start_mark.line + 1 + (node.style == "|")
        for number, line in enumerate(map(str.strip, node.value.split("\n")), first):
            if line.startswith("-"):
                yield number, line[1:], ""
            elif line and not line.startswith("#"):
                yield number, line, "is an example that does not start with a dash"
    for item in _items(node):
        text = _field(item, "text") or item
        if isinstance(text, yaml.ScalarNode):
            yield item.start_mark.line + 1, text.value, ""
        else:
            yield item.start_mark.line + 1, "", "is an example without a text"


def _field(node: yaml.Node, name: str) -> yaml.Node | None:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return next((value for key, value in pairs if key.value == name), None)


def _items(node: yaml.Node | None) -> list[yaml.Node]:
    return node.value if isinstance(node, yaml.SequenceNode) else []
