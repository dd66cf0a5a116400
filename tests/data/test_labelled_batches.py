import pytest

from wec.data.corpus import Columns
from wec.data.labelled_batches import BATCH_ROWS, labelled_batches
from wec.data.options import Reading
from wec.errors import InputError

REMEMBERED = Columns(("body",), "team")


@pytest.fixture
def score(save):
    def score(content, columns=REMEMBERED, classes=("Bug", "café"), **options):
        notes = []
        batches = labelled_batches([save(content)], Reading(**options), columns, classes, notes)
        return list(batches), notes

    return score


def test_labels_take_the_spelling_of_the_classes_and_unseen_ones_are_named(score):
    batches, notes = score("team,body\n bug ,one\nCAFE\u0301,two\nNew,three\n,four\n")
    assert batches == [(["one", "two", "three"], ["Bug", "café", "New"])]
    assert "Left out 1 row without a label." in notes
    assert notes[-1] == "Labels not seen in training count as errors, in 1 row: 'New'."


def test_an_exact_match_wins(score):
    batches, _ = score("text,label\none,a\ntwo,A\n", None, ["A", "a"])
    assert batches[0][1] == ["a", "A"]


def test_remembered_columns_beat_usual_names_and_flags_beat_both(score):
    content = "text,label,body,team\none,Bug,two,café\n"
    assert score(content)[0] == [(["two"], ["café"])]
    assert score(content, text=("text",), label="label")[0] == [(["one"], ["Bug"])]


def test_another_column_serves_only_if_it_holds_the_classes(score):
    batches, _ = score("message,topic,queue\nit broke,low,bug\nit broke again,low,bug\n")
    assert batches[0][1] == ["Bug", "Bug"]
    with pytest.raises(InputError, match="holds the label"):
        score("message,topic\nit broke,low\nit broke again,low\n")


def test_ids_and_the_label_map_apply_as_in_training(score, save):
    content = "id,body,team\n1,one,café\n1,one,fault\n"
    batches, _ = score(content, id="id", time="absent", label_map=save("fault,Bug", "map.csv"))
    assert batches == [(["one"], ["Bug"])]


def test_rows_come_in_batches(score):
    batches, _ = score("body,team\n" + "one,Bug\n" * (BATCH_ROWS + 1))
    assert [len(texts) for texts, _ in batches] == [BATCH_ROWS, 1]
