"""Finds a benchmark's data sets in a folder."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from wec.benchmark import originals, published
from wec.benchmark.data_set import FOLD_COLUMN, DataSet
from wec.data import limits
from wec.data.columns import lookup
from wec.data.options import Reading
from wec.data.reader import hints_from, open_table
from wec.data.sources import TABLE_SUFFIXES, find_sources, format_suffix, unpacked_name
from wec.data.values import listed
from wec.errors import InputError

_SUFFIXES = {*TABLE_SUFFIXES, ".mat", ".arff", ".svm", ".svmlight", ".libsvm"}


def find_sets(
    paper: str, data: str | None, names: Sequence[str], reading: Reading, fetch: bool
) -> list[DataSet]:
    """Those of `names`. Without any, the paper's that are there, or else all."""
    if data is None and not fetch:
        raise InputError("Give --data, the folder of the data sets, or --fetch to download some.")
    folder = Path(data).expanduser().resolve() if data else None
    if folder and not folder.is_dir():
        raise InputError(f"{data} is not a folder. Give --data the folder of the data sets.")
    found: dict[str, DataSet] = {}
    for each in _sets_in(folder, reading) if folder else []:
        if found.setdefault(each.name, each) is not each:
            raise InputError(
                f"{found[each.name].train[0]} and {each.train[0]} are both the set {each.name!r}. "
                "Rename or move one."
            )
    own = published.SETS[paper]
    for name in names or own:
        original = originals.find(name, folder) if folder else None
        if not original and name not in found and fetch:
            original = originals.fetch(name)
        found |= {name: original} if original else {}
    if missing := [name for name in names if name not in found]:
        raise InputError(f"Cannot find the set {listed(missing)}. There are {listed(found) or 0}.")
    chosen = list(dict.fromkeys(names)) or [name for name in own if name in found] or list(found)
    if not chosen:
        raise InputError(
            f"There is no data set in {data or 'reach'}. A set is a labelled file, or a folder "
            "with train.csv and test.csv."
        )
    return [_with_folds(found[name]) if paper == "wec" else found[name] for name in chosen]


def _sets_in(folder: Path, reading: Reading, depth: int = 1) -> Iterator[DataSet]:
    paths = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    files = [path for path in paths if path.is_file() and format_suffix(path.name) in _SUFFIXES]

    def named(*stems: str) -> tuple[str, ...]:
        return tuple(str(file) for file in files if _stem(file).lower() in stems)

    if train := named("train") or named("all"):
        yield DataSet(folder.name, train, named("test"), reading)
        return
    yield from (DataSet(_stem(file), (str(file),), (), reading) for file in files)
    for inner in paths:
        if depth and inner.is_dir() and not _holds_results(inner):
            yield from _sets_in(inner, reading, depth - 1)


def _holds_results(folder: Path) -> bool:
    """Of an earlier benchmark, as after `--data .`."""
    return (folder / "scores.csv").exists() and any(folder.glob("table-2*.csv"))


def _stem(file: Path) -> str:
    return Path(unpacked_name(file.name)).stem.removesuffix(".wc")


def _with_folds(data: DataSet) -> DataSet:
    """A column `fold` says which rows are tested together."""
    if data.test:
        return data
    source = find_sources(data.train, limits.MAX_TRAINING_BYTES)[0]
    column = lookup(open_table(source, hints_from(data.reading, None, labelled=True)), FOLD_COLUMN)
    return replace(data, reading=data.reading.model_copy(update={"group": column}))
