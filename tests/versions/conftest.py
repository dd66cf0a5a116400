import pytest

from wec.store.store import Store


@pytest.fixture(params=["local", pytest.param("s3", marks=pytest.mark.storage)])
def any_store(request, tmp_path):
    is_s3 = request.param == "s3"
    return Store.open(request.getfixturevalue("s3_store") if is_s3 else str(tmp_path / "store"))


@pytest.fixture
def store(tmp_path):
    return Store.open(str(tmp_path / "store"))
