import pytest
from fixtures.tiny_models import HAS_EXTRA

# These import torch. The other files test what works without it, or skip by the fixture below.
collect_ignore = [] if HAS_EXTRA else ["test_encoder.py", "test_transformer.py", "test_ulmfit.py"]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    """ULMFiT's archives are unpacked into the test's folder. The hub's cache stays where it is."""
    if HAS_EXTRA:
        from huggingface_hub import constants

        monkeypatch.setenv("HF_HOME", constants.HF_HOME)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
