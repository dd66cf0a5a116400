import gzip

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.datasets import dump_svmlight_file
from sklearn.feature_extraction.text import CountVectorizer

from wec import InputError, WECClassifier
from wec.data.corpus import Columns
from wec.data.in_memory import as_texts
from wec.data.labelled_batches import labelled_batches
from wec.data.near_copies import group_near_copies
from wec.data.options import Reading
from wec.data.reader import open_table
from wec.data.sources import find_sources
from wec.data.table import Hints
from wec.data.training_set import content_digest, read_corpus

ARFF = """% a comment
@RELATION 'word counts'
@attribute oil numeric
@attribute 'O\\'Neil, Jr' NUMERIC
@attribute class {crude,'foreign trade'}
@attribute ship real

@data
"""


def read(path):
    return read_corpus([str(path)], Reading())


def write_cluto(path, counts, labels):
    pairs = (" ".join(f"{c + 1} {row[c]}" for c in np.flatnonzero(row)) for row in counts)
    head = f"{len(counts)} {counts.shape[1]} {np.count_nonzero(counts)}"
    path.write_text("\n".join([head, *pairs]) + "\n")
    path.with_suffix(".mat.rclass").write_text("".join(f"{label}\n" for label in labels))
    return path


@pytest.fixture(scope="module")
def counts(tickets):
    return csr_array(CountVectorizer().fit_transform(tickets[0]))


@settings(max_examples=25)
@given(st.lists(st.lists(st.integers(0, 3), min_size=5, max_size=5), min_size=2, max_size=8))
def test_files_and_matrices_give_the_same_rows(tmp_path_factory, rows):
    folder, counts = tmp_path_factory.mktemp("counts"), np.array([[1, 2, 0, 0, 1], *rows])
    labels = np.arange(len(counts)) % 2
    dump_svmlight_file(counts, labels, str(folder / "a.txt"), zero_based=False, comment="made")
    kept = counts.any(axis=1)
    for path in (write_cluto(folder / "a.mat", counts, labels), folder / "a.txt"):
        corpus = read(path)
        assert corpus.texts == as_texts(csr_array(counts[kept]))
        assert corpus.labels == labels[kept].astype(str).tolist()


def test_sparse_and_dense_arff_agree_and_an_omitted_class_is_the_first(tmp_path):
    (tmp_path / "s.arff").write_text(ARFF + "{0 2,3 1}\n{1 1, 2 'foreign trade'}\n{0 1,2 ?}\n")
    dense = ARFF + "2,0,crude,1\n0, 1, 'foreign trade', 0\n"
    (tmp_path / "d.arff.gz").write_bytes(gzip.compress(dense.replace("\n", "\r\n").encode()))
    sparse = read(tmp_path / "s.arff")
    assert sparse.labels == ["crude", "foreign trade"]
    assert sparse.texts == read(tmp_path / "d.arff.gz").texts
    assert sparse.texts[0] == "t0noil t0noil t0nship"
    assert sparse.are_counts


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.mat": "2 3 2\n1 1\n2 1\n"}, "without labels"),
        ({"a.mat": "3 3 2\n1 1\n2 1\n", "a.mat.rclass": "x\ny\nx\n"}, "announces 3 rows but has 2"),
        ({"a.mat": "2 3 2\n1 1\n2 1\n", "a.mat.rclass": "x\n"}, "1 labels for 2 rows"),
        ({"a.mat": "2 3 2\n1 1\n2\n", "a.mat.rclass": "x\ny\n"}, "Row 3 .* not a list of columns"),
        ({"a.svm": "1 1:2 3:1\n-1 2:0.37\n"}, "Row 2 .* 0.37, but term counts are whole"),
        ({"a.svm": "1 1:2 3:1\n-1 2:-1\n"}, "not negative"),
        ({"a.svm": "1 1:2 3:1\n-1 2:1e15\n"}, "more than the longest text"),
        ({"a.svm": "1 1:2 3:1\n-1 2:nan\n"}, "whole"),
        ({"a.svm": "1,2 1:2 3:1\n"}, "several labels"),
        ({"a.arff": ARFF + "{0 1,9 1}\n"}, "not a list of columns"),
        ({"a.arff": ARFF + "{0 1,3\n"}, "not a list of columns"),
        ({"a.arff": ARFF.replace("real", "relational")}, "'ship' .* has the type 'relational'"),
        ({"a.arff": ARFF.replace("real", "{a,b}")}, "several nominal"),
        ({"a.arff": ARFF.replace("@data", "")}, "no @data"),
    ],
)
def test_a_bad_matrix_is_refused_with_its_cause(tmp_path, files, message):
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / next(iter(files)))


def test_an_svmlight_row_without_a_label_keeps_its_first_term(tmp_path):
    (tmp_path / "a.svm").write_text("1:2 3:1\n+1 qid:4 2:1 # a remark\n")
    table = open_table(find_sources([str(tmp_path / "a.svm")], 100)[0], Hints())
    assert [tuple(row.cells.values()) for row in table.rows()] == [("t1 t1 t3", ""), ("t2", "1")]


def test_a_table_of_times_is_not_taken_for_svmlight(tmp_path):
    (tmp_path / "a.tsv").write_text("text\tlabel\nlate 10:30\tx\nearly 9:15\ty\n")
    assert read(tmp_path / "a.tsv").texts == ["late 10:30", "early 9:15"]


def test_clutos_labels_are_part_of_the_cache_key(tmp_path):
    def digest(labels):
        path = write_cluto(tmp_path / "a.mat", np.eye(2, dtype=int), labels)
        return content_digest([str(path)], Reading())

    assert digest("xy") != digest("yx")


def test_counts_and_texts_do_not_mix(tmp_path, tickets_csv):
    matrix = write_cluto(tmp_path / "a.mat", np.eye(2, dtype=int), "xy")
    for source, trained_on, message in [
        (matrix, "text", "holds term counts"),
        (tickets_csv, "term_counts", "holds texts"),
    ]:
        with pytest.raises(InputError, match=message):
            next(
                labelled_batches([str(source)], Reading(), Columns((trained_on,), "label"), [], [])
            )


def test_a_preset_keeps_the_learners_that_counts_can_serve(counts, tickets):
    model = WECClassifier().fit(counts, tickets[1])
    assert list(model.scores_["members"]) == ["svm:words", "mnb:words", "nbsvm:words"]
    assert model.scores_["accuracy"] > 3 / len(model.classes_)
    assert model.score(counts, tickets[1]) > 0.95
    with pytest.raises(InputError, match="svm:chars needs raw text"):
        WECClassifier(members=["svm:tfidf", "svm:chars"]).fit(counts, tickets[1])


def test_tf_of_a_matrix_is_that_matrix(counts):
    from wec.features.terms import Terms

    arrays, matrix = Terms(use_idf=False).fit(as_texts(counts))
    columns = [int(term[1:]) - 1 for term in arrays["vocabulary"].tobytes().split()]
    assert np.array_equal(matrix.toarray(), counts.toarray()[:, columns])


def test_rows_that_differ_in_their_columns_alone_are_no_copies():
    texts = [" ".join(["t1"] * (row // 2) + [f"t{row + 2}"]) for row in range(40)]
    assert len(set(group_near_copies(texts, [0] * 40))) == 40


def test_a_dense_cluto_matrix(tmp_path):
    (tmp_path / "a.mat").write_text("2 3\n2 0 1\n0 1.0 0\n")
    (tmp_path / "a.mat.rclass").write_text("x\ny\n")
    assert read(tmp_path / "a.mat").texts == ["t1 t1 t3", "t2"]


def test_a_weight_is_no_count(tmp_path):
    (tmp_path / "a.arff").write_text(ARFF + "{0 1}, {5}\n1,0,crude,0,{2} % a remark\n")
    assert read(tmp_path / "a.arff").texts == ["t0noil", "t0noil"]


def test_texts_that_look_like_counts_are_texts(save):
    codes, labels = [f"t{number}00" for number in range(10, 30)], ["a", "b"] * 10
    assert not read(save([["text", "label"], *zip(codes, labels, strict=True)])).are_counts
    model = WECClassifier(members=["svm:chars"]).fit(codes, labels)
    assert list(model.scores_["members"]) == ["svm:chars"]
