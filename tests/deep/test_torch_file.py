import os

import pytest
import torch

from wec.deep.torch_file import read_tensors

pytestmark = pytest.mark.parametrize("zipped", [False, True])


def save(content, path, zipped):
    torch.save(content, path, _use_new_zipfile_serialization=zipped)
    return path


def test_it_reads_what_torch_saved(tmp_path, zipped):
    torch.manual_seed(0)
    matrix = torch.randn(4, 6)
    state = torch.nn.BatchNorm1d(3).state_dict()
    state |= {"whole": matrix, "view": matrix[1:, ::2].T, "half": matrix.half()}
    state["parameter"] = torch.nn.Parameter(matrix.double())
    found = read_tensors(save({"model": state, "epoch": 3}, tmp_path / "saved.pth", zipped))
    torch.testing.assert_close(found, {"model": state, "epoch": 3}, rtol=0, atol=0)


def test_a_cut_file_is_refused(tmp_path, zipped):
    path = save({"weights": torch.ones(50)}, tmp_path / "saved.pth", zipped)
    whole = path.read_bytes()
    for size in range(0, len(whole), 23):
        path.write_bytes(whole[:size])
        with pytest.raises(ValueError, match=r"saved\.pth is damaged"):
            read_tensors(path)


def test_a_function_that_the_file_names_is_not_called(tmp_path, zipped):
    class Call:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(ValueError, match="holds more than tensors"):
        read_tensors(save({"weights": Call()}, tmp_path / "saved.pth", zipped))
    assert not (tmp_path / "ran").exists()
