"""Which numbers are classes."""

import numpy as np
import pytest

from wec.data.in_memory import as_labels
from wec.data.labelled_batches import labelled_batches
from wec.data.options import Reading
from wec.errors import InputError


def drawn(values, rows=600):
    return np.random.default_rng(0).choice(values, rows).tolist()


def table(labels, column="label"):
    return [["text", column], *([f"text {n}", label] for n, label in enumerate(labels))]


@pytest.mark.parametrize(
    "labels",
    [
        drawn(np.arange(40) + 0.99),
        drawn(np.arange(10**5) / 100, 15),
        drawn(np.arange(10**5) / 100, 3000),
        drawn(np.arange(50, 900)[::2] * 5),
        drawn([f"${n}" for n in range(60)]),
        drawn([f"{n},95" for n in range(60)]),
    ],
)
def test_a_price_is_refused(read, labels):
    with pytest.raises(InputError, match="label column 'label' is continuous"):
        read(table(labels))
    with pytest.raises(InputError, match="target is continuous"):
        as_labels(labels, len(labels))


def test_the_name_tells_whole_prices_from_numbered_classes(read):
    with pytest.raises(InputError, match="'Unit price' is continuous"):
        read(table(drawn(range(77)), "Unit price"))


@pytest.mark.parametrize(
    "values", [range(1, 6), np.arange(21) / 2, range(77), np.arange(77.0), range(0, 5000, 100)]
)
def test_ratings_and_numbered_classes_stay(read, values):
    labels = drawn(values)
    assert len(set(read(table(labels)).labels)) == len(set(labels))
    assert as_labels(labels, len(labels))[0] == labels


def test_whole_numbers_merge_and_other_numbers_do_not(read):
    written = ["1", "1.0", "2.00", "1.1", "1.10", "7", "007"]
    assert read(table(written)).labels == ["1", "1", "2", "1.1", "1.10", "7", "007"]
    assert read(table(["1.0", "1.5"])).labels == ["1.0", "1.5"]
    assert read("1 1:2 3:1\n1.0 2:1\n+2.0 1:1\n", "d.svm").labels == ["1", "1", "2"]


SINGLES = "a,one\nb,two\nc,three\n" * 2
SEVERAL = [
    *(table(["a", "b", "c", f"a{mark}b", f"C{mark}a"]) for mark in ["#", " ", "|", "/", ", "]),
    table(["[a]", "[b]", "[]", "[a, b]"]),
    table(["a", '{"choices": ["c", "d"]}']),
    table(["a|b", "b|c", "c|a"]),
    [["Summary", "Labels", "Labels"], ["one", "a", ""], ["two", "a", "b"]],
    [["text", "label", "label.1"], ["one", "a", ""], ["two", "a", "b"]],
    [["text", "a", "b"], *[["one", 1, 0], ["two", 1, 1], ["three", 0, 1]] * 2],
    f"label,text\n{SINGLES}a,b,four\n",
    f"label,text\n{SINGLES}a,b,c,well, four\n",
    "label,text\na,b,one\nb,a,two\na,three\n",
]


@pytest.mark.parametrize("content", SEVERAL)
def test_several_labels_stop_training_and_scoring_but_not_prediction(
    read, save, predicted, content
):
    with pytest.raises(InputError, match=r"Row \d of .* several labels.* needs one label a row"):
        read(content)
    with pytest.raises(InputError, match="several labels"):
        list(labelled_batches([save(content)], Reading(), None, ["a", "b", "c"], []))
    assert all(row["prediction"] for row in predicted(content))


@pytest.mark.parametrize(
    "labels",
    [
        ["Billing", "Billing, refunds and fees", "Fees"],
        ["C#", "C", "C++", "F#"],
        ["very good", "good", "very bad", "bad"],
        ["credit", "card", "credit card", "bank loan"],
        ["app|slow", "app|down", "web|slow", "web|down"],
    ],
)
def test_a_class_may_have_a_separator_in_its_name(read, labels):
    assert read(table(labels)).labels == labels


def test_a_text_may_start_with_a_classs_name(read):
    assert read(f"label,text\n{SINGLES}a,b, or so\n").texts[-1] == "b, or so"


@pytest.mark.parametrize(
    ("cell", "pairs", "expected"),
    [
        ("a#b", "a#b,a#b", "a#b"),
        ("a#b", "a#b,both", "both"),
        (["a", "b"], "b + a,both", "both"),
        (["a", "b"], "b,", "a"),
        (["a", "b"], "a,b", "b"),
    ],
)
def test_a_label_map_settles_several_labels(read, save, cell, pairs, expected):
    corpus = read(table(["a", "b", cell]), "d.jsonl", label_map=save(pairs, "map.csv"))
    assert corpus.labels[-1] == expected
