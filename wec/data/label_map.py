"""A file that renames, merges or retires classes."""

import json
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

lazy import yaml

from wec.data import limits
from wec.data.decoding import name_encoding, read_text
from wec.data.formats import delimited
from wec.data.formats.dialect import find_dialect
from wec.data.header import SEARCHED_ROWS, extent
from wec.data.label_cells import JOINER, class_key
from wec.data.sources import File, find_sources
from wec.data.table import Hints
from wec.data.values import caseless, counted, listed, quoted, tidy
from wec.errors import InputError

_OLD_NAMES = {"old", "from", "label", "source", "old_label", "old label", "original"}
_NEW_NAMES = {"new", "to", "target", "new_label", "new label"}


class LabelMap:
    """Each label is looked up once, so two classes can swap names."""

    def __init__(self, uri: str | None) -> None:
        self._new_names: dict[str, str] = {}
        self._is_given = bool(uri)
        self._uses: Counter[str] = Counter()
        for old, new in _read_pairs(uri) if uri else []:
            if self._new_names.setdefault(caseless(old), tidy(new)) != tidy(new):
                raise InputError(f"{uri} maps {quoted(tidy(old))} twice. Keep one of the two.")
        self._spellings = {_any_order(old): old for old in self._new_names}
        self.targets = set(map(caseless, self._new_names.values()))

    def __contains__(self, label: str) -> bool:
        return self._entry(label) is not None

    def _entry(self, label: str) -> str | None:
        key = caseless(label)
        return key if key in self._new_names else self._spellings.get(_any_order(label))

    def apply(self, label: str) -> str:
        """The label's new name, which is empty for a retired class."""
        if not self._new_names or (key := self._entry(label)) is None:
            return label
        self._uses[key] += 1
        return self._new_names[key]

    def notes(self) -> list[str]:
        if not self._is_given:
            return []
        retired = sum(count for key, count in self._uses.items() if not self._new_names[key])
        renamed = counted(self._uses.total() - retired, "row")
        notes = [f"The label map renamed {renamed} and retired {counted(retired, 'row')}."]
        if unused := [key for key in self._new_names if key not in self._uses]:
            notes.append(f"No row has these labels of the label map: {listed(unused)}.")
        return notes


@lru_cache(10_000)
def _any_order(label: str) -> frozenset[str]:
    return frozenset(map(class_key, label.split(JOINER)))


def find_label_map(uri: str) -> File:
    file, *others = find_sources([uri], 16 * limits.MEBIBYTE)
    if others or not isinstance(file, File):
        raise InputError(f"The label map {uri} is not one file. Give a CSV, JSON or YAML file.")
    return file


def _read_pairs(uri: str) -> Iterable[tuple[object, object]]:
    file = find_label_map(uri)
    encoding = name_encoding(file)
    if encoding is None:
        raise InputError(f"The label map {uri} is not text. Give a CSV, JSON or YAML file.")
    text = read_text(file, encoding)
    if file.suffix == ".json":
        return _json_pairs(text, uri)
    if file.suffix in (".yaml", ".yml"):
        return _yaml_pairs(text, uri)
    return _csv_pairs(text, file)


def _csv_pairs(text: str, file: File) -> list[tuple[str, str]]:
    dialect = find_dialect(text or "\n", file, Hints()) or delimited.Dialect(",")
    parsed = delimited.parse(text.splitlines(True), dialect, file.name)
    rows = [record for record in parsed if extent(record.cells)]
    first, old, new, width = _find_header([record.cells for record in rows])
    pairs = []
    for number, cells, problem in rows[first:]:
        if problem or len(cells) <= max(old, new) or extent(cells) > width:
            raise InputError(
                f"Row {number} of {file.name} is not a pair. Write 'old,new', or 'old,' to retire."
            )
        pairs.append((cells[old], cells[new]))
    return pairs


def _find_header(rows: list[list[str]]) -> tuple[int, int, int, int]:
    """The first row of pairs, the columns of the old and new names, and the number of columns."""
    for place, cells in enumerate(rows[:SEARCHED_ROWS]):
        old, new = (
            [column for column, cell in enumerate(cells) if caseless(cell) in names]
            for names in (_OLD_NAMES, _NEW_NAMES)
        )
        if len(old) == len(new) == 1:
            return place + 1, old[0], new[0], extent(cells)
        if extent(cells) > 1:  # not a title
            break
    return 0, 0, 1, 2


def _json_pairs(text: str, uri: str) -> Iterable[tuple[object, object]]:
    try:
        mapping = json.loads(text)
    except ValueError as error:
        raise InputError(f"{uri} is not valid JSON ({error}). Mend it there.") from error
    if not isinstance(mapping, dict) or any(isinstance(v, list | dict) for v in mapping.values()):
        raise _not_a_mapping(uri)
    return mapping.items()


def _yaml_pairs(text: str, uri: str) -> list[tuple[str, str]]:
    try:
        root = yaml.compose(
            text, yaml.SafeLoader
        )  # nodes keep labels such as 007 and no as written
    except yaml.YAMLError as error:
        raise InputError(f"{uri} is not valid YAML ({' '.join(str(error).split())}).") from error
    if not isinstance(root, yaml.MappingNode) or not all(
        isinstance(node, yaml.ScalarNode) for pair in root.value for node in pair
    ):
        raise _not_a_mapping(uri)
    return [(old.value, "" if new.tag.endswith(":null") else new.value) for old, new in root.value]


def _not_a_mapping(uri: str) -> InputError:
    return InputError(f"{uri} must map each old label to one new label, or to null to retire it.")
