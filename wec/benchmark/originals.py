"""The papers' data sets in the form that their makers published. docs/papers.md says where."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from scipy.sparse import csr_array
lazy from huggingface_hub import hf_hub_download
lazy from sklearn.datasets import fetch_20newsgroups, fetch_openml

from wec.benchmark.data_set import DataSet
from wec.data.in_memory import as_texts
from wec.data.options import Reading
from wec.errors import WecError
from wec.store.atomic import atomic_write
from wec.store.filesystems import user_cache

_TOPICS = {
    "comp.": "comp",
    "talk.politics.": "politics",
    "rec.": "rec",
    "alt.atheism": "religion",
    "soc.religion.": "religion",
    "talk.religion.": "religion",
}
_CSV_FOLDERS = {"agnews": "ag_news_csv", "dbpedia": "dbpedia_csv"}
_ON_THE_HUB = {
    "agnews": ("fancyzhx/ag_news", "data", ("text",)),
    "dbpedia": ("fancyzhx/dbpedia_14", "dbpedia_14", ("title", "content")),
}
_ON_OPENML = {"ohscal": 399, "fbis": 389, "la1": 396, "la2": 393}
_PARTS = ("train", "test")


def find(name: str, folder: Path) -> DataSet | None:
    def first(pattern: str) -> Path | None:
        return min([*folder.glob(pattern), *folder.glob(f"*/{pattern}")], default=None)

    if name == "reuters8" and (train := first("r8-train-*.txt")):
        test = train.with_name(train.name.replace("train", "test", 1))
        return DataSet(name, (str(train),), (str(test),), Reading(text=("2",), label="1"))
    if name in _CSV_FOLDERS and (found := first(_CSV_FOLDERS[name])):
        files = ((str(found / f"{part}.csv"),) for part in _PARTS)
        return DataSet(name, next(files), next(files), Reading(text=("2", "3"), label="1"))
    if name == "newsgroups4" and (train := first("20news-bydate-train")):
        folders = train, train.with_name("20news-bydate-test")
        return _newsgroups(_texts_by_folder(each.glob("*/*")) for each in folders)
    if name == "deception" and (found := first("op_spam*/positive_polarity")):
        reviews = sorted(found.parent.glob("*_polarity/*/fold*/*.txt"))
        rows = ((_read(file), file.parts[-3].partition("_")[0]) for file in reviews)
        return DataSet(name, (_as_file(rows),))
    return None


def fetch(name: str) -> DataSet | None:
    """None for a set that neither scikit-learn nor the Hugging Face hub has a loader for."""
    try:
        if name == "newsgroups4":
            parts = (fetch_20newsgroups(subset=part) for part in _PARTS)
            return _newsgroups(
                [
                    (text, p.target_names[group])
                    for text, group in zip(p.data, p.target, strict=True)
                ]
                for p in parts
            )
        if name in _ON_OPENML:
            counts, labels = fetch_openml(data_id=_ON_OPENML[name], as_frame=False, return_X_y=True)
            rows = zip(as_texts(csr_array(counts)), map(str, labels), strict=True)
            return DataSet(name, (_as_file(rows),))
        if name in _ON_THE_HUB:
            repository, folder, text = _ON_THE_HUB[name]
            paths = (f"{folder}/{part}-00000-of-00001.parquet" for part in _PARTS)
            train, test = (hf_hub_download(repository, at, repo_type="dataset") for at in paths)
            return DataSet(name, (train,), (test,), Reading(text=text, label="label"))
    except ImportError as error:
        raise WecError(f"To fetch {name}, run: pip install huggingface_hub") from error
    except OSError as error:
        reason = str(error).strip().partition("\n")[0]
        raise WecError(f"Cannot download {name} ({reason}). Put its files in --data.") from error
    return None


def _newsgroups(parts: Iterable[Iterable[tuple[str, str]]]) -> DataSet:
    """From the training and the test messages of all twenty groups, to the paper's four topics."""
    train, test = (
        _as_file(
            (text, topic)
            for text, group in messages
            for start, topic in _TOPICS.items()
            if group.startswith(start)
        )
        for messages in parts
    )
    return DataSet("newsgroups4", (train,), (test,))


def _texts_by_folder(files: Iterable[Path]) -> list[tuple[str, str]]:
    return [(_read(file), file.parent.name) for file in sorted(files) if file.name.isdecimal()]


def _read(file: Path) -> str:
    return file.read_text("latin-1")


def _as_file(rows: Iterable[tuple[str, str]]) -> str:
    """A file that the reader takes, in the user's cache."""
    lines = "".join(json.dumps({"text": text, "label": label}) + "\n" for text, label in rows)
    path = user_cache() / "sets" / f"{hashlib.sha256(lines.encode()).hexdigest()[:32]}.jsonl"
    with atomic_write(str(path)) as file:
        file.write(lines.encode())
    return str(path)
