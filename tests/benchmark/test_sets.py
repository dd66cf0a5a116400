from types import SimpleNamespace

import pytest

from wec import InputError
from wec.benchmark.run import BenchmarkRun
from wec.data.training_set import read_corpus


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode("latin-1"))


def sets_in(folder, paper="wec", **settings):
    run = BenchmarkRun.of({"paper": paper, "data": folder and str(folder), **settings})
    return {each.name: each for each in run.check()}


def rows(data, part="train"):
    corpus = read_corpus(getattr(data, part), data.reading)
    return sorted(zip(corpus.labels, corpus.texts, strict=True))


def test_the_papers_sets_are_read_as_their_makers_published_them(tmp_path):
    news = '"3","Oil up","Prices rose, again, on Monday."\n"2","Cup won","The team won at last."\n'
    reuters = "earn\tprofit rose in the year\nacq\tbank buys its rival\n"
    for part in ("train", "test"):
        save(
            tmp_path,
            {
                f"r8-{part}-all-terms.txt": reuters,
                f"ag_news_csv/{part}.csv": news,
                f"dbpedia_csv/{part}.csv": news.replace('"3"', "3").replace('"2"', "2"),
                f"20news-bydate/20news-bydate-{part}/comp.graphics/1": f"caf\xe9 {part}",
                f"20news-bydate/20news-bydate-{part}/alt.atheism/2": "belief",
                f"20news-bydate/20news-bydate-{part}/sci.space/3": "left out",
            },
        )
    save(
        tmp_path / "op_spam_v1.4",
        {
            "positive_polarity/deceptive_from_MTurk/fold1/d_hilton_1.txt": "best ever",
            "negative_polarity/truthful_from_Web/fold2/t_omni_1.txt": "small room",
        },
    )
    found = sets_in(tmp_path)
    assert list(found) == ["newsgroups4", "reuters8", "deception", "agnews", "dbpedia"]
    assert rows(found["newsgroups4"], "test") == [("comp", "café test"), ("religion", "belief")]
    assert rows(found["reuters8"])[0] == ("acq", "bank buys its rival")
    assert rows(found["deception"]) == [("deceptive", "best ever"), ("truthful", "small room")]
    for name in ("agnews", "dbpedia"):
        assert rows(found[name])[0] == ("2", "Cup won\nThe team won at last.")


def test_fetching_goes_through_the_loaders_and_only_when_asked(tmp_path, monkeypatch):
    import pandas as pd

    hub = pytest.importorskip("huggingface_hub")

    def newsgroups(subset):
        names = ["rec.autos", "sci.med", "talk.politics.guns"]
        return SimpleNamespace(data=[subset, "b", "c"], target=[0, 1, 2], target_names=names)

    table = {"label": [0, 1], "title": ["a", "b"], "content": ["c", "d"], "text": ["e", "f"]}
    pd.DataFrame(table).to_parquet(tmp_path / "part.parquet")
    monkeypatch.setattr("sklearn.datasets.fetch_20newsgroups", newsgroups)
    monkeypatch.setattr(hub, "hf_hub_download", lambda *_, **__: str(tmp_path / "part.parquet"))
    found = sets_in(None, fetch=True)
    assert rows(found["newsgroups4"], "test") == [("politics", "c"), ("rec", "test")]
    assert rows(found["dbpedia"]) == [("0", "a\nc"), ("1", "b\nd")]
    assert rows(found["agnews"]) == [("0", "e"), ("1", "f")]
    assert list(sets_in(tmp_path)) == ["part"]

    monkeypatch.setattr("sklearn.datasets.fetch_openml", lambda **_: ([[2, 0], [0, 1]], "ab"))
    assert rows(sets_in(None, "bagging-rs", fetch=True)["la2"]) == [("a", "t1 t1"), ("b", "t2")]


def test_a_users_sets_are_files_or_folders(tmp_path):
    table = "text,label,Fold\none two,a,1\nthree four,b,2\n"
    save(tmp_path, {"a/train.csv": table, "a/test.csv": table, "b.csv": table, "notes.md": "x"})
    found = sets_in(tmp_path)
    assert {name: (bool(each.test), each.reading.group) for name, each in found.items()} == {
        "a": (True, None),
        "b": (False, "Fold"),
    }
    assert list(sets_in(tmp_path / "a")) == ["a"]


def test_results_are_never_taken_for_sets_or_written_among_them(tmp_path):
    table = "text,label\none two,a\n"
    results = {"benchmark-wec/scores.csv": table, "benchmark-wec/table-2-accuracy.csv": table}
    save(tmp_path, {"scores.csv": table, "inner/b.csv": table} | results)
    assert list(sets_in(tmp_path, out=str(tmp_path / "benchmark-wec"))) == ["scores", "b"]
    for folder in (tmp_path, tmp_path / "inner"):
        with pytest.raises(InputError, match="a folder of its own"):
            sets_in(tmp_path, out=str(folder))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"paper": "other"}, "Bad setting paper"),
        ({"data": None}, "Give --data"),
        ({"data": "missing"}, "is not a folder"),
        ({"sets": "b,c"}, "Cannot find the set 'c'"),
        ({"sizes": "10,0"}, "Bad setting sizes"),
        ({"rates": "2"}, "Bad setting rates"),
        ({"members": "svm:nothing"}, "Unknown representation"),
        ({"paper": "bagging-rs", "members": "svm:words@5"}, "Leave the @ out"),
        ({"paper": "bagging-rs", "deep": True}, "--deep"),
        ({"options": {"knn": {"neighbours": 3}}}, "no member of this run uses"),
    ],
)
def test_bad_settings_are_refused_before_any_work(tmp_path, settings, message):
    save(tmp_path, {"b.csv": "text,label\none two,a\n"})
    with pytest.raises(InputError, match=message):
        BenchmarkRun.of({"paper": "wec", "data": str(tmp_path)} | settings).check()
