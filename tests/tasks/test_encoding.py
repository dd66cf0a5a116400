import json

import numpy as np
import pytest
from scipy.sparse import csr_array

from tasks.encoding import decode, encode
from wec.data.corpus import Columns, Corpus
from wec.store.bundle import Bundle, pack, unpack
from wec.target.target import Target


def test_a_result_comes_back_whole():
    corpus = Corpus(["a", "é\ud800"], Target.of(["x", "y"]), columns=Columns(("body",), "tag"))
    matrix = csr_array(np.eye(2, 3, dtype=np.float32))
    found = decode(unpack(pack(encode({"corpus": corpus, "parts": [matrix, np.arange(3)]}))))
    assert found["corpus"] == corpus
    assert np.array_equal(found["parts"][0].toarray(), matrix.toarray())
    assert found["parts"][1].tolist() == [0, 1, 2]


def test_no_other_class_is_stored_or_built():
    with pytest.raises(TypeError, match="cannot hold a set"):
        encode({1})
    text = json.dumps({" kind": "subprocess.Popen", "args": "true"}).encode()
    with pytest.raises(KeyError):
        decode(Bundle(arrays={"value.json": np.frombuffer(text, np.uint8)}))
