"""The same table gives the same corpus, however it was saved."""

import csv
import gzip
import io
import json
from collections import Counter
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from wec.data.options import Reading
from wec.data.training_set import content_digest, read_corpus
from wec.errors import InputError

AS_SAVED = Path(__file__).parents[3] / "shared" / "data" / "as-saved"
ROWS = [
    ["My card was charged twice, so please refund £20", "007"],
    ['The app says "try again" at the café and stops', "None"],
    ["Where is my parcel?\r\nIt’s been a week; nothing came", "true"],
    ["NA", "007"],
    ["1e5", "None"],
    ["null", "true"],
    ["The courier left the box at the wrong door", "1"],
]
TABLE = [["text", "label"], *ROWS]
TEXTS = [text.replace("\r\n", "\n") for text, _ in ROWS]
LABELS = [label for _, label in ROWS]


def as_csv(rows=TABLE, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def assert_is_the_table(corpus):
    assert (corpus.texts, corpus.labels) == (TEXTS, LABELS)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "json", "jsonl", "parquet", "xlsx"])
@pytest.mark.parametrize("packing", ["", ".gz"])
def test_every_format_under_any_extension(save, read, suffix, packing):
    path = save(TABLE, f"data.{suffix}{packing}")
    assert_is_the_table(read_corpus([path], Reading()))
    for wrong in ("other.txt", "other.csv", "other.json", "other.xls"):
        assert_is_the_table(read(Path(path).read_bytes(), wrong))


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize(
    "rows",
    [
        pytest.param(ROWS, id="no header"),
        pytest.param([row[::-1] for row in ROWS], id="no header, label first"),
        pytest.param([["v2", "v1"], *ROWS], id="unknown names"),
        pytest.param([["What went wrong, in your words?", "Coded"], *ROWS], id="survey"),
        pytest.param([[" TEXT ", "Label "], *ROWS], id="case and spaces"),
        pytest.param([["Tickets for March"], [], *TABLE], id="title"),
        pytest.param([["Tickets"], ["v2", "v1"], *ROWS], id="title and unknown names"),
        pytest.param([["Filter", "None"], ["Rows", "7"], *TABLE], id="export details"),
        pytest.param([["By", "desk"], [], ["v2", "v1"], *ROWS], id="details and unknown names"),
        pytest.param([*TABLE[:3], [], ["", ""], *TABLE[3:], [" "]], id="empty rows"),
        pytest.param([[*row, "", ""] for row in TABLE], id="trailing columns"),
        pytest.param([[], *[["", *row] for row in TABLE]], id="offset"),
        pytest.param([*TABLE[:3], TABLE[0], *TABLE[3:]], id="header repeated"),
    ],
)
def test_shapes(read, rows, suffix):
    assert_is_the_table(read(rows, f"data.{suffix}"))


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("rows", [TABLE, ROWS])
@pytest.mark.parametrize("line_end", ["\n", "\r", "\r\n"])
def test_separators_and_line_ends(read, separator, rows, line_end):
    assert_is_the_table(read(as_csv(rows, delimiter=separator, lineterminator=line_end)))


def test_a_declared_separator(read):
    assert_is_the_table(read("sep=^\r\n" + as_csv(delimiter="^")))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le"])
def test_encodings(read, encoding):
    assert_is_the_table(read(as_csv(delimiter="\t").encode(encoding)))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(read, encoding):
    rows = [TABLE[0], *[["plain words " * 50, "a"]] * 1000, *ROWS]
    assert read(as_csv(rows).encode(encoding)).texts[-7:] == TEXTS


@pytest.mark.parametrize(
    ("encoding", "text"), [("cp1251", "Привет, где моя посылка?"), ("cp932", "配送が遅れています")]
)
def test_one_foreign_row_among_many(read, encoding, text):
    rows = [TABLE[0], [text, "b"], *[["plain words " * 50, "a"]] * 100]
    assert read(as_csv(rows).encode(encoding)).texts[0] == text


def test_the_encoding_option_wins(read):
    content = "text,label\nŁódź,a\n".encode("iso8859-2")
    assert read(content, encoding="iso8859-2").texts == ["Łódź"]
    with pytest.raises(InputError, match=r"Row 2 of .* invalid in the file's encoding"):
        read(content, encoding="utf-8")
    with pytest.raises(InputError, match="Unknown encoding 'nope'"):
        read(content, encoding="nope")


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table"])
def test_json_as_pandas_writes_it(read, orient):
    frame = pd.DataFrame(ROWS, columns=TABLE[0])
    assert_is_the_table(read(frame.to_json(orient=orient), "data.json"))


def test_json_inside_a_wrapper(read):
    records = [{"text": text, "label": [label]} for text, label in ROWS]
    assert_is_the_table(read(json.dumps({"count": 7, "tickets": records}), "data.json"))


def test_fasttext_lines(read):
    corpus = read("__label__a one, two\n\nthree __label__007\nno label\n__label__a x\n", "d.txt")
    assert (corpus.texts, corpus.labels) == (["one, two", "three", "x"], ["a", "007", "a"])
    assert "Left out 1 row without a label." in corpus.notes


def test_a_folder_of_classes(save, tmp_path):
    for number, (text, label) in enumerate(ROWS, 8):
        save(text + "\n", f"{label}/{number}.txt")
    save(b"\0\1", "007/.DS_Store")
    assert_is_the_table(read_corpus([str(tmp_path)], Reading()))


def test_several_files_a_glob_and_a_folder_of_tables(save, tmp_path):
    first = save(TABLE[:4], "part9.csv")
    second = save([["Label", "Text"], *[row[::-1] for row in ROWS[3:]]], "part10.jsonl")
    for sources in ([first, second, first], [f"{tmp_path}/part*"], [str(tmp_path)]):
        assert_is_the_table(read_corpus(sources, Reading()))


def test_a_name_with_brackets_is_not_a_glob(read):
    assert_is_the_table(read(TABLE, "export [2].csv"))


def test_sheets(tmp_path):
    path = tmp_path / "book.xlsx"
    workbook = openpyxl.Workbook()
    workbook.active.append(["About this export"])

    def add_table(name):
        sheet = workbook.create_sheet(name)
        for row in TABLE:
            sheet.append(row)
        workbook.save(path)

    add_table("March")
    assert_is_the_table(read_corpus([str(path)], Reading()))
    add_table("April")
    with pytest.raises(InputError, match="tables on the sheets 'March', 'April'"):
        read_corpus([str(path)], Reading())
    assert_is_the_table(read_corpus([f"{path}#April"], Reading()))


@pytest.mark.parametrize("suffix", ["json", "parquet", "xlsx"])
def test_typed_labels_read_as_written(read, suffix):
    def labels(*values):
        return read([TABLE[0], *[["a text", value] for value in values]], f"d.{suffix}").labels

    assert labels(1.0, None, 2.5) == ["1", "2.5"]
    assert labels(True, False) == ["true", "false"]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"", "d.csv", "is empty"),
        (b"text,label\n", "d.csv", "No row of .* has both a text and a label"),
        (gzip.compress(as_csv().encode())[:-20], "d.csv", "damaged or incomplete gzip"),
        (b"PAR1 cut short", "d.parquet", "damaged Parquet"),
        (b"PK\x03\x04 cut short", "d.xlsx", "cannot be read as a workbook"),
        (b"%PDF-1.7", "d.csv", "not in a format"),
        (b'[{"text": "a", ', "d.json", "not valid JSON"),
        (b'{"text": "a", "label": "b"}\n{"text": \n', "d.jsonl", "Row 2 of .* not valid JSON"),
        (b"one line\nand another\n", "d.txt", "only one column"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damaged_files_get_one_line(read, content, name, message):
    with pytest.raises(InputError, match=message) as caught:
        read(content, name)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(("name", "message"), [("no.csv", "does not exist"), ("*.csv", "No file")])
def test_missing_files(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        read_corpus([str(tmp_path / name)], Reading())


def test_the_digest_follows_content_class_folders_and_the_label_map(save, tmp_path):
    def digest(path, **options):
        return content_digest([str(path)], Reading(**options))

    table = save(TABLE)
    assert digest(table) == digest(save(TABLE, "copy.csv"))
    assert digest(table) != digest(save(TABLE[:-1], "copy.csv"))
    mapped = digest(table, label_map=save("a,b", "map.csv"))
    assert mapped != digest(table, label_map=save("a,c", "map.csv"))
    save("hello", "one/a/1.txt")
    save("hello", "two/b/1.txt")
    assert digest(tmp_path / "one") != digest(tmp_path / "two")


@pytest.mark.skipif(not AS_SAVED.exists(), reason="the shared data is absent")
def test_files_as_their_owners_saved_them():
    spam = read_corpus([str(AS_SAVED / "spam.csv")], Reading())
    assert Counter(spam.labels) == {"ham": 4825, "spam": 747}
    assert "£" in spam.texts[5]
    assert ", PO Box 5249, MK17" in spam.texts[95]
    assert any("spilled" in note and " 50 rows" in note for note in spam.notes)
    hotels = read_corpus([str(AS_SAVED / "hotel_reviews.xlsx")], Reading())
    assert len(hotels.texts) == 360
    assert hotels.notes[0] == "Text column: 'review'. Label column: 'sentiment'."


@pytest.mark.parametrize("name", ["d.csv.zst", "d.jsonl.zst", "d.parquet.zst"])
def test_zstandard(read, save, name):
    assert_is_the_table(read(TABLE, name))
    with pytest.raises(InputError, match="damaged or incomplete Zstandard"):
        read(Path(save(TABLE, name)).read_bytes()[:-9], "cut")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("last", ["plain", "café"])
def test_utf_16_with_late_accents_or_none(read, encoding, last):
    rows = [TABLE[0], *[["plain words " * 50, "a"]] * 200, [last, "b"]]
    assert read(as_csv(rows).encode(encoding)).texts[-1] == last
