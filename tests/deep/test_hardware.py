"""Cards are simulated here. tests/deep/test_gpu.py uses a real one."""

from types import SimpleNamespace

import pytest
import torch

from wec import InputError
from wec.deep import hardware


@pytest.fixture
def insert_card(monkeypatch):
    def insert(major, minor, built_for="sm_75 sm_80 sm_86 sm_90 sm_100 sm_120 compute_120"):
        card = SimpleNamespace(major=major, minor=minor, name="Some Card")
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "current_device", lambda: 0)
        monkeypatch.setattr(torch.cuda, "get_device_properties", lambda device: card)
        monkeypatch.setattr(torch.cuda, "get_arch_list", built_for.split)
        monkeypatch.setattr(torch.mps, "is_available", lambda: False)

    hardware._supports_card.cache_clear()
    yield insert
    hardware._supports_card.cache_clear()


@pytest.mark.parametrize("capability", [(6, 0), (7, 0)], ids=["P100", "V100"])
def test_a_card_that_torch_lacks_gives_the_cpu_and_one_note(
    insert_card, capability, capsys, monkeypatch
):
    insert_card(*capability)
    assert hardware.device().type == hardware.device().type == "cpu"
    assert capsys.readouterr().err.count("cannot run on the Some Card") == 1
    monkeypatch.setenv("WEC_DEVICE", "cuda")
    with pytest.raises(InputError, match="torch can use only cpu"):
        hardware.device()


@pytest.mark.parametrize(
    ("card", "precision"),
    [
        ((7, 0, "sm_60 sm_70 sm_90a"), "float32"),
        ((7, 5), "float32"),
        ((8, 9), "bfloat16"),
        ((13, 0), "bfloat16"),
        ((9, 4, "gfx90a gfx942"), "bfloat16"),
    ],
)
def test_bfloat16_is_used_only_where_the_card_has_it(insert_card, card, precision):
    insert_card(*card)
    assert hardware.device().type == "cuda"
    assert hardware.choose_precision("auto") == hardware.choose_precision("bfloat16") == precision
    assert hardware.choose_precision("float32") == "float32"


def test_torchs_private_integer_product_is_still_there():
    """wec/deep/int8.py relies on it."""
    rows = torch.full((3, 8), 127, dtype=torch.int8)
    assert torch._int_mm(rows, rows.T).tolist() == [[8 * 127**2] * 3] * 3
