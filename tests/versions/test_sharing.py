import shutil

import numpy as np
import pytest
from fixtures.versions import command, fill, version

from wec import InputError
from wec.errors import DamagedArtifactError
from wec.model.file import read_model
from wec.store.bundle import Bundle, pack
from wec.versions.references import resolve


def test_versions_share_an_encoder_until_none_needs_it(any_store, model_path, tmp_path):
    old, new = (np.full(2**22, value, np.float32) for value in (1, 2))
    fill(any_store, model_path, encoders=[old, new, new])

    def encoders():
        return sum(size > old.nbytes for size in any_store.below("models").values())

    assert encoders() == 2
    command(any_store, "clean", "--keep", 1)
    assert encoders() == 1
    command(any_store, "models", "export", "n", "-o", tmp_path / "whole.wec")
    for uri in (resolve("n", any_store.root), str(tmp_path / "whole.wec")):
        assert np.array_equal(next(iter(read_model(uri).representations.values()))["encoder"], new)


def test_a_stored_model_without_its_encoder_says_so(store, model_path, tmp_path):
    fill(store, model_path, 1, [np.ones(2**22, np.float32)])
    with pytest.raises(InputError, match="wec models export"):
        read_model(shutil.copy(resolve("n", store.root), str(tmp_path / "moved.wec")))
    for address in store.below("models/shared"):
        store.write_bytes(address, pack(Bundle())[:-1])
    with pytest.raises(DamagedArtifactError):
        store.read_whole(version(1).model)
    assert not store.has(version(1).model)  # so that the next run publishes it again
