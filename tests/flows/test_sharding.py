import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from flows.train import train
from tasks.mapping import mapped
from wec import WECClassifier, load
from wec.training import representing


def test_shards_give_the_same_model_and_a_lost_one_is_made_again(
    prefect_api, tickets, tickets_csv, tmp_path, monkeypatch
):
    method = {"members": ["svm:words", "nbsvm:chars"], "folds": 2}
    expected = WECClassifier(**method).fit(*tickets).predict_proba(tickets[0])
    monkeypatch.setattr(representing, "SHARD_CHARACTERS", sum(map(len, tickets[0])) // 3 + 1)
    assert np.array_equal(WECClassifier(**method).fit(*tickets).predict_proba(tickets[0]), expected)
    result = train(str(tickets_csv), store=str(tmp_path), **method)
    shards = list((tmp_path / "artifacts/weigh_shard").iterdir())
    assert len(shards) == 6
    assert np.array_equal(load(result["model"]).predict_proba(tickets[0]), expected)
    shards[0].unlink()
    assert train(str(tickets_csv), store=str(tmp_path), **method)["tasks_run"] == 1


@given(st.lists(st.integers(0, 40), min_size=1, max_size=30))
def test_shards_cover_each_row_once(monkeypatch, lengths):
    monkeypatch.setattr(representing, "SHARD_CHARACTERS", 25)
    shards = representing.shard_rows(["x" * length for length in lengths])
    assert [row for bounds in shards for row in range(*bounds)] == list(range(len(lengths)))


def test_a_mapped_matrix_is_not_a_copy_in_memory_and_leaves_no_file(tmp_path):
    whole = csr_array(np.random.default_rng(0).integers(0, 3, (9, 5)).astype(np.float32))
    matrix = mapped([whole[:4], whole[4:]], whole.nnz, str(tmp_path))
    assert np.array_equal(matrix.toarray(), whole.toarray())
    for array in (matrix.data, matrix.indices):
        while array is not None and not isinstance(array, np.memmap):
            array = array.base
        assert array is not None
    assert not list(tmp_path.iterdir())
