import pytest
from fixtures.tiny_models import HAS_EXTRA

# These tests import torch.
collect_ignore_glob = [] if HAS_EXTRA else ["test_*.py"]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    """ULMFiT's archives are unpacked into the test's folder. The hub's cache stays where it is."""
    if HAS_EXTRA:
        from huggingface_hub import constants

        monkeypatch.setenv("HF_HOME", constants.HF_HOME)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
