import os

import pytest
from fixtures.versions import fill, version

from wec import InputError
from wec.settings.run import Run
from wec.versions.references import resolve


def test_names_and_versions_resolve(any_store, model_path):
    fill(any_store, model_path, 2)
    assert resolve("n", any_store.root) == any_store.uri(version(2).model)
    assert resolve("n@1", any_store.root) == any_store.uri(version(1).model)
    with pytest.raises(InputError, match="n has no version 9"):
        resolve("n@9", any_store.root)
    with pytest.raises(InputError, match="no model of that name"):
        resolve("other", any_store.root)


def test_paths_resolve_to_themselves_and_make_no_store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "n").touch()
    for path in ("n", "missing.wec", "a/b", "s3://bucket/n"):
        assert resolve(path) == path
    with pytest.raises(InputError):
        resolve("missing")
    assert os.listdir() == ["n"]  # noqa: PTH208


@pytest.mark.parametrize("name", ["../up", "a@1", "a.wec", "", ".hidden", "a b", "n\n"])
def test_a_name_is_a_plain_word(name):
    with pytest.raises(InputError, match="cannot be a model's name"):
        Run.of({"data": "d.csv", "name": name})
