"""Column choice, labels, ids, times and limits."""

import zipfile
from datetime import UTC, datetime

import pytest

from wec.data import limits
from wec.data.corpus import Columns
from wec.data.options import Reading
from wec.data.training_set import read_corpus
from wec.errors import InputError

HEADER = ["text", "label"]


def tickets(*names):
    """An id, a subject, a body and two categorical columns, under the names that are not None."""
    rows = [
        [str(n), f"about order number {n}", f"it never came to house {n}", "ab"[n % 2], "xy"[n % 2]]
        for n in range(12)
    ]
    return [[c for c, name in zip(row, names, strict=True) if name] for row in [names, *rows]]


def labelled(*labels):
    return [HEADER, *[[f"text {number}", label] for number, label in enumerate(labels)]]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (("id", "title", "Text", "LABEL", "topic"), Columns(("Text",), "LABEL")),
        (("nr", None, "Beschreibung", "Team", None), Columns(("Beschreibung",), "Team")),
        (("id", None, "body", "language", "intent"), Columns(("body",), "intent")),
        (("id", None, "body", "team", "prediction"), Columns(("body",), "team")),
    ],
)
def test_evident_columns(read, names, expected):
    assert read(tickets(*names)).columns == expected


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (("id", "subject", "body", "label", None), "--text one or more of 'subject', 'body'"),
        (("id", None, "body", "team", "priority"), "--label one of 'team', 'priority'"),
        (("id", None, "body", "topic", "intent"), "--label one of 'topic', 'intent'"),
    ],
)
def test_doubtful_columns_are_listed(read, names, message):
    with pytest.raises(InputError, match=message):
        read(tickets(*names))


def test_columns_by_name_or_position(read):
    table = tickets("id", "subject", "body", "team", "priority")
    corpus = read(table, text=("SUBJECT", "3"), label=5, group="team")
    assert corpus.texts[0] == "about order number 0\nit never came to house 0"
    assert (corpus.labels[:2], corpus.groups[:2]) == (["x", "y"], ["a", "b"])
    assert corpus.notes[0] == "Text columns: 'subject', 'body'. Label column: 'priority'."
    with pytest.raises(InputError, match=r"no column 'nope'. Give --label one of 'id', 'subject'"):
        read(table, label="nope")


def test_a_later_file_with_other_labels_is_refused(save):
    first = save(tickets(None, None, "body", "topic", None), "1.csv")
    second = save(tickets(None, None, "body", None, "sentiment"), "2.csv")
    with pytest.raises(InputError, match=r"2\.csv holds the label"):
        read_corpus([first, second], Reading())


def test_spellings_merge_under_the_commonest(read):
    corpus = read(labelled("bug", " Bug", "Bug ", "caf\u00e9", "cafe\u0301", "bug."))
    assert corpus.labels == ["Bug", "Bug", "Bug", "café", "café", "bug."]
    assert corpus.notes[1] == "Merged labels that differ only in case: 'bug' into 'Bug'."
    assert "'Bug', 'bug.' look alike" in corpus.notes[2]


def test_incomplete_rows_are_counted(read):
    corpus = read([HEADER, ["one", "a"], ["two", " "], ["three", ""], ["", "b"]])
    assert corpus.texts == ["one"]
    assert corpus.notes[1:] == [
        "Left out 2 rows without a label.",
        "Left out 1 row without a text.",
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("map.csv", "old,new\nBUG,fault\n007,no\nspam,\ntypo,x\n"),
        ("map.csv", "bug;fault\n007;no\nspam;\ntypo;x\n"),
        ("map.csv", "New,Old\nfault,BUG\nno,007\n,spam\nx,typo\n"),
        ("map.csv", "Renames\n\nwhy,from,to\n,BUG,fault\nodd,007,no\n,spam,\n,typo,x\n"),
        ("map.json", '{"bug": "fault", "007": "no", "spam": null, "typo": "x"}'),
        ("map.yaml", "bug: fault\n007: no\nspam:\ntypo: x\n"),
    ],
)
def test_the_label_map_renames_merges_and_retires(read, save, name, content):
    corpus = read(labelled("bug", "fault", "007", "spam"), label_map=save(content, name))
    assert corpus.labels == ["fault", "fault", "no"]
    assert corpus.notes[1:] == [
        "The label map renamed 2 rows and retired 1 row.",
        "No row has these labels of the label map: 'typo'.",
    ]


def test_an_empty_label_map_is_reported(read, save):
    corpus = read(labelled("a", "b"), label_map=save("old,new\n", "map.csv"))
    assert corpus.notes[1:] == ["The label map renamed 0 rows and retired 0 rows."]


@pytest.mark.parametrize(("content", "message"), [("a,b\nA,c", "twice"), ("a,b\nc", "Row 2")])
def test_a_faulty_label_map(read, save, content, message):
    with pytest.raises(InputError, match=message):
        read(labelled("a", "b"), label_map=save(content, "map.csv"))


def test_the_last_row_of_an_id_wins(read):
    content = "id,text,label\n1,one,a\n2,two,a\n,three,b\n,four,b\n1,one!,b\n2,two,\n"
    corpus = read(content, id="ID")
    assert (corpus.texts, corpus.labels) == (["one!", "three", "four"], ["b", "b", "b"])
    assert "Left out 2 rows replaced by a later row with the same id." in corpus.notes


def test_an_id_is_not_a_label_but_small_classes_are(read):
    with pytest.raises(InputError, match="'label' looks like an id: 30 different values in 30"):
        read(labelled(*map(str, range(30))))
    assert len(set(read(labelled(*[f"c{n // 2}" for n in range(301)])).labels)) == 151


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (labelled("a", "a; b", "b"), "d.csv"),
        (labelled("a", "['c', 'd']", "b"), "d.csv"),
        (labelled(["a"], ["a"], ["a", "b"]), "d.jsonl"),
        ("__label__a x\n__label__b y\n__label__a __label__b z\n", "d.txt"),
    ],
)
def test_several_labels_on_a_row(read, content, name):
    with pytest.raises(InputError, match=r"Row 3 of .* has several labels"):
        read(content, name)


def test_a_comma_in_a_class_name_is_fine(read):
    assert read(labelled("Food, drink", "Travel")).labels == ["Food, drink", "Travel"]


def read_times(read, values, name="data.csv"):
    return read([[*HEADER, "at"], *[["hi", "a", v] for v in values]], name, time="at").times


@pytest.mark.parametrize(
    "values",
    [
        ("2024-02-01", "2024-01-31T15:30:00+01:00"),
        ("01/02/2024", "31/01/2024 14:30"),
        ("2/1/2024", "1/31/2024 2:30 PM"),
        ("01.02.2024", "31.01.2024, 14:30"),
        ("2024/02/01", "31 Jan 2024 14:30"),
        ("Feb 1, 2024", "Wed, 31 Jan 2024 14:30:00 +0000"),
        (datetime(2024, 2, 1), datetime(2024, 1, 31, 14, 30)),
    ],
)
def test_dates(read, values):
    expected = [datetime(2024, 2, 1, tzinfo=UTC), datetime(2024, 1, 31, 14, 30, tzinfo=UTC)]
    assert read_times(read, values, "data.xlsx") == [moment.timestamp() for moment in expected]


def test_numbers_as_times(read):
    assert read_times(read, ["10", "9.5"]) == [10.0, 9.5]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (("01/02/2024", "03/02/2024"), "Row 2 .* could be day first or month first"),
        (("31/01/2024", "01/31/2024"), "Row 3 .* not in the order"),
        (("2024-01-01", "soon"), "Row 3 .* is not a date"),
        (("2024-01-01", ""), "Row 3 .* has no time"),
        (("2024-01-01", "5"), "Row 3 .* is a number"),
    ],
)
def test_doubtful_times(read, values, message):
    with pytest.raises(InputError, match=message):
        read_times(read, values)


@pytest.mark.parametrize(
    ("limit", "value", "content", "name", "message"),
    [
        ("MAX_TEXT_CHARACTERS", 99, [HEADER, ["x" * 100, "a"]], "d.csv", "Row 2 .* 99 characters"),
        ("MAX_ROW_CHARACTERS", 99, [HEADER, ["x" * 100, "a"]], "d.csv", " 2 of .* 99 characters"),
        ("MAX_ROW_CHARACTERS", 99, [HEADER, ["x\n" * 50, "a"]], "d.csv", "Row 2 .* unclosed quote"),
        ("MAX_COLUMNS", 2, [[*HEADER, "more"]], "d.csv", "Row 1 of .*d.csv .* 2 columns"),
        ("MAX_CLASSES", 2, labelled(*"aAbcc"), "d.csv", "Row 5 .* 2 classes"),
        ("MAX_TRAINING_ROWS", 2, labelled(*"aaaa"), "d.csv", "Row 4 .* 2 rows"),
        ("MAX_TRAINING_BYTES", 2**20, "a,b\n" * 2**19, "d.csv.gz", "1 MiB unpacked"),
        ("MAX_JSON_DOCUMENT_BYTES", 9, labelled("a"), "d.json", "unpacked"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_limits(read, monkeypatch, limit, value, content, name, message):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=message):
        read(content, name)


def test_a_workbook_is_measured_before_it_is_unpacked(save, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORKBOOK_BYTES", 2**20)
    path = save(labelled("a"), "d.xlsx")
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 2**20)
    with pytest.raises(InputError, match="1 MiB unpacked"):
        read_corpus([path], Reading())
