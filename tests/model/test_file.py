import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wec import WECClassifier, load
from wec.errors import ModelFileError
from wec.store.bundle import Bundle, pack, unpack

ANY_TEXT = st.text(st.characters(), max_size=30)


@settings(max_examples=20)
@given(
    st.lists(st.tuples(ANY_TEXT, st.integers(0, 3)), max_size=10),
    st.lists(ANY_TEXT, min_size=4, max_size=4, unique=True),
    st.tuples(ANY_TEXT, ANY_TEXT),
)
def test_any_texts_and_labels_survive_the_file(tmp_path_factory, rows, names, first):
    texts = [*first, *(text for text, _ in rows)]
    labels = [*names[:2], *(names[number] for _, number in rows)]
    model = WECClassifier().fit(texts, labels)
    path = tmp_path_factory.mktemp("model") / "m.wec"
    model.save(path)
    loaded = load(path)
    assert loaded.classes_.tolist() == sorted(set(labels))
    assert np.isfinite(model.predict_proba(texts)).all()
    assert np.array_equal(loaded.predict_proba(texts), model.predict_proba(texts))


def test_every_member_of_the_paper_survives_the_file(tickets, tmp_path):
    model = WECClassifier("paper", folds=2, swarm={"iterations": 5}).fit(*tickets)
    model.save(tmp_path / "m.wec")
    loaded = load(tmp_path / "m.wec")
    assert len(loaded.members_) == 10
    assert np.array_equal(loaded.predict_proba(tickets[0]), model.predict_proba(tickets[0]))
    assert np.array_equal(loaded.weights_, model.weights_)


@settings(max_examples=40)
@given(place=st.floats(0, 1, exclude_max=True), cut=st.booleans())
def test_damage_anywhere_is_noticed(model_path, tmp_path_factory, place, cut):
    data = bytearray(model_path.read_bytes())
    at = int(place**4 * len(data))  # mostly in the header, where damage is least uniform
    data[at:] = b"" if cut else bytes([data[at] ^ 1]) + data[at + 1 :]
    path = tmp_path_factory.mktemp("model") / "m.wec"
    path.write_bytes(data)
    with pytest.raises(ModelFileError, match="is damaged"):
        load(path)


def test_a_newer_format_asks_for_an_upgrade(model_path, tmp_path):
    bundle = unpack(model_path.read_bytes())
    (tmp_path / "m.wec").write_bytes(pack(Bundle(bundle.info | {"format": 99}, bundle.arrays)))
    with pytest.raises(ModelFileError, match=r"format 99.*Upgrade wec"):
        load(tmp_path / "m.wec")
