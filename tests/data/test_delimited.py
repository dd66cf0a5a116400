"""CSV files that were not written by the book."""

import pytest

from wec.errors import InputError

SOUND = "text,label\nthe parcel is late,ship\nrefund my card,bill\nwhere is it now,ship\n"


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("well, it broke, again,bill", "well, it broke, again"),
        ("paid 1,000 twice,bill", "paid 1,000 twice"),
        ('"it says "no" again, why",bill', 'it says "no" again, why'),
        (r'"it says \"no\", why",bill', 'it says "no", why'),
        ('"Great" service it is not,bill', '"Great" service it is not'),
        ('a 5" screen,bill', 'a 5" screen'),
        ("charged twice,bill,checked on Monday", "charged twice"),
        ("charged twice,bill,", "charged twice"),
    ],
)
def test_loose_quoting_and_spills(read, line, text):
    corpus = read(f"{SOUND}{line}\nlast one here,ship\n")
    assert corpus.texts[3:] == [text, "last one here"]
    assert corpus.labels[3:] == ["bill", "ship"]


def test_the_rest_of_an_unlabelled_text_is_not_its_label(read):
    assert read(SOUND + "well, it broke,\n").labels == ["ship", "bill", "ship"]


def test_a_text_may_spill_in_most_rows(read):
    corpus = read("text,label\nhi, it broke,a\nwell, so it did,b\nno, not again,a\nfine,b\n")
    assert corpus.texts == ["hi, it broke", "well, so it did", "no, not again", "fine"]


def test_a_second_label_in_an_unnamed_column_is_named(read):
    with pytest.raises(InputError, match=r"Row 5 of .* several labels"):
        read(SOUND + "late and charged twice,ship,bill\n")


def test_an_unclosed_quote_swallows_no_rows(read, predicted):
    content = SOUND + '"never closed,bill\nnext,ship\n"a, b",bill\n'
    with pytest.raises(InputError, match=r"Row 5 of .* never closed"):
        read(content)
    assert [row["prediction"] for row in predicted(content)[3:]] == [None, "<next>", "<a, b>"]


def test_a_tsv_without_quoting_keeps_its_quotes(read):
    corpus = read('text\tlabel\n"so it began\ta\nand so it ended"\tb\n"Hi" he said\ta\n', "d.tsv")
    assert corpus.texts == ['"so it began', 'and so it ended"', '"Hi" he said']


def test_a_space_after_each_separator(read):
    assert read('label, text\na, "one, two"\nb, three\n').texts == ["one, two", "three"]


def test_commas_in_every_text_do_not_hide_the_semicolons(read):
    assert read("hi, it broke;a\nwell, so it did;b\nno, not again;a\n").labels == ["a", "b", "a"]


def test_a_class_named_like_a_column_is_not_a_header(read):
    content = "it broke today,bug\nhow do I pay,question\nit broke again,bug\nwhy,question\n"
    assert read(content).labels == ["bug", "question", "bug", "question"]


def test_a_header_may_be_named_like_its_values(read):
    assert read("text,spam\nwin now,spam\nsee you,ham\n").labels == ["spam", "ham"]


def test_a_first_row_of_a_rare_class_is_not_a_header(read):
    content = "my account was closed for no reason,rare\n" + SOUND.partition("\n")[2] * 2
    assert read(content).labels[0] == "rare"


def tickets(count):
    return [[f"ticket {n} is about this", ("bill", "ship", "bug")[n % 3]] for n in range(count)]


def with_stray_quotes(rows, opening, closing):
    rows[opening][0] = '"' + rows[opening][0]
    rows[closing][0] += '"'
    return rows


def unquoted(rows, separator, order=1):
    return "".join(separator.join(row[::order]) + "\n" for row in [["text", "label"], *rows])


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("short", [[], [["Not sorted yet"]]])
@pytest.mark.parametrize(
    ("count", "opening", "closing"), [(60, 8, 32), (60, 0, 59), (60, 8, 9), (2500, 2100, 2400)]
)
def test_stray_quotes_in_a_tsv_lose_no_row(read, count, opening, closing, short, order):
    rows = with_stray_quotes(tickets(count), opening, closing)
    corpus = read(unquoted(rows[:20] + short + rows[20:], "\t", order), "d.tsv")
    assert list(map(list, zip(corpus.texts, corpus.labels, strict=True))) == rows


def test_stray_quotes_in_two_cells_of_a_line(predicted):
    content = 'text\tnote\nshort\n"Urgent\tthe 27"\nlast\tone\n'
    assert predicted(content, "d.tsv")[1]["note"] == 'the 27"'


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize("closing", [9, 32])
def test_stray_quotes_in_a_csv_spoil_one_row(read, predicted, separator, closing):
    content = unquoted(with_stray_quotes(tickets(60), 8, closing), separator)
    with pytest.raises(InputError, match=r"Row 10 of .* never closed"):
        read(content)
    answers = [row["prediction"] for row in predicted(content)]
    assert (len(answers), answers.count(None)) == (60, 1)


@pytest.mark.parametrize("suffix", ["csv", "tsv"])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "text",
    ["Hi, Jo\nthanks, Al", "paid 1,000\nnot 2,000", "a\tb\n\tc", "a,b\nc,d\ne,f", "a\tb\nc\td\ne"],
)
def test_a_quoted_cell_of_several_lines_stays_whole(read, text, order, suffix):
    rows = [["text", "label"], *tickets(9), [text, "bug"], ["one\ntwo", "bug"]]
    assert read([row[::order] for row in rows], f"d.{suffix}").texts[9:] == [text, "one\ntwo"]


def test_a_cell_whose_lines_may_be_rows_is_reported(read):
    corpus = read([["text", "label"], *tickets(9), ["a,b\nc,d\ne", "bug"]])
    assert "Row 11 of" in corpus.notes[1] and "3 lines that look like rows" in corpus.notes[1]
