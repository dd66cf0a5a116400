"""Models that a release wrote still open and predict the same. Never regenerate these files."""

import json
from pathlib import Path

import numpy as np
import pytest

from wec import load

FOLDER = Path(__file__).parent


@pytest.mark.parametrize("name", ["format-1-fast", "format-1-paper"])
def test_it_predicts_as_it_did(name):
    expected = json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))
    model = load(FOLDER / f"{name}.wec")
    assert model.classes_.tolist() == expected["classes"]
    assert model.members_ == expected["members"]
    assert np.allclose(model.predict_proba(expected["texts"]), expected["probabilities"], atol=1e-4)
