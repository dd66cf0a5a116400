"""The exports of labelling tools and statistics programs."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from wec.data.corpus import Columns
from wec.data.labelled_batches import labelled_batches
from wec.data.options import Reading
from wec.errors import InputError

LABELS = ["pay", "ship", "app"] * 4
TEXTS = [f"Ticket {number} is about this" for number in range(12)]
PAIRS = list(zip(TEXTS, LABELS, strict=True))


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def noted(corpus, words):
    return any(words in note for note in corpus.notes)


@pytest.fixture
def scored(save):
    def scored(content, name, classes, columns=None):
        (batch,) = labelled_batches([save(content, name)], Reading(), columns, classes, [])
        return batch

    return scored


def annotation(*choices, name="queue", **details):
    result = {"from_name": name, "type": "choices", "value": {"choices": list(choices)}}
    return {"result": [result], "was_cancelled": False} | details


def tasks(*annotations):
    found = [
        {"id": n, "data": {"body": TEXTS[n]}, "annotations": own, "predictions": [annotation("x")]}
        for n, own in enumerate(annotations)
    ]
    return json.dumps(found)


def hugging_face(numbers, feature=None):
    feature = feature or {"_type": "ClassLabel", "names": ["pay", "ship", "app"]}
    metadata = {"huggingface": json.dumps({"info": {"features": {"label": feature}}})}
    table = pa.table({"text": TEXTS[: len(numbers)], "label": numbers}, metadata=metadata)
    pq.write_table(table, sink := pa.BufferOutputStream())
    return sink.getvalue().to_pybytes()


def cats(label):
    return {name: float(name == label) for name in LABELS}


ARFF = "@relation r\n@attribute note string % 100%\n@attribute queue {pay, ship, app} % it\n@data\n"
EXPORTS = {
    "studio.json": tasks(*([annotation(label)] for label in LABELS)),
    "studio.csv": "id,annotator,annotation_id,body,queue\n"
    + "".join(f"{n},1,{n},{a},{b}\n" for n, (a, b) in enumerate(PAIRS)),
    "doccano.jsonl": jsonl({"text": a, "label": [b], "Comments": []} for a, b in PAIRS),
    "old doccano.jsonl": jsonl(
        {"text": a, "annotations": [{"label": b, "user": 1}]} for a, b in PAIRS
    ),
    "prodigy.jsonl": jsonl({"text": a, "accept": [b], "answer": "accept"} for a, b in PAIRS),
    "spacy.jsonl": jsonl({"text": a, "cats": cats(b)} for a, b in PAIRS),
    "pairs.jsonl": jsonl([a, {"cats": cats(b)}] for a, b in PAIRS),
    "pairs.json": json.dumps([[a, {"cats": cats(b)}] for a, b in PAIRS]),
    "spacy 2.json": json.dumps(
        [{"paragraphs": [{"raw": a, "cats": [{"label": b, "value": 1}]} for a, b in PAIRS]}]
    ),
    "rasa.yml": "nlu:\n" + "".join(f"- intent: {b}\n  examples: |\n    - {a}\n" for a, b in PAIRS),
    "rasa.json": json.dumps(
        {"rasa_nlu_data": {"common_examples": [{"text": a, "intent": b} for a, b in PAIRS]}}
    ),
    "hub.parquet": hugging_face([0, 1, 2] * 4),
    "dense.arff": ARFF + "".join(f"'{a}',{b} % seen\n" for a, b in PAIRS),
    "sparse.arff": ARFF + "".join(f"{{0 '{a}', 1 {b}}}\n".replace(", 1 pay", "") for a, b in PAIRS),
    "spaces.txt": '"wat" "wie"\n'
    + "".join(f'"{n}" "{a}" "{b}"\n' for n, (a, b) in enumerate(PAIRS)),
    "bare.tsv": "text\tlabel\n" + "".join(f"{n}\t{a}\t{b}\n" for n, (a, b) in enumerate(PAIRS)),
    "fasttext.txt": "".join(f"{a}\t__label__{b}\n" for a, b in PAIRS),
    "prefixed.csv": "".join(f"__label__{b},{a}\n" for a, b in PAIRS),
    "single.csv": "'text','label'\n" + "".join(f"'{a}','{b}'\n" for a, b in PAIRS),
    "trec.txt": "".join(f"{b} {a}\n" for a, b in PAIRS),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_trains_scores_and_is_predicted(read, scored, predicted, name):
    corpus = read(EXPORTS[name], name)
    assert (corpus.texts, corpus.labels) == (TEXTS, LABELS)
    for columns in (corpus.columns, Columns(("text",), "label")):
        assert scored(EXPORTS[name], name, LABELS[:3], columns) == (TEXTS, LABELS)
    answers = [row["prediction"] for row in predicted(EXPORTS[name], name, corpus.columns)]
    assert answers == [f"<{text}>" for text in TEXTS]


def test_label_studio_leaves_out_what_nobody_stands_by(read, predicted):
    content = tasks(
        [annotation("pay", was_cancelled=True), annotation("ship")],
        [annotation("pay", was_cancelled=True)],
        [annotation("pay", last_action="rejected")],
        [],
    )
    corpus = read(content, "d.json")
    assert (corpus.texts, corpus.labels) == (TEXTS[:1], ["ship"])
    assert noted(corpus, "Left out 3 annotations") and noted(corpus, "2 cancelled, 1 rejected")
    assert noted(corpus, "Left out 1 row without a label")
    assert len(predicted(content, "d.json")) == 4


def test_the_ground_truth_or_the_majority_decides(read):
    pay, ship = annotation("pay"), annotation("ship")
    truth = annotation("app", ground_truth=True)
    corpus = read(tasks([pay, ship, ship], [pay, ship], [pay, pay, truth], [pay, pay]), "d.json")
    assert corpus.labels == ["ship", "app", "pay"]
    assert noted(corpus, "majority's label for 1, and left out 1")
    assert noted(corpus, "the ground truth on 1 text")


def test_each_of_label_studios_controls_is_a_column(read):
    path = {"from_name": "place", "value": {"taxonomy": [["Europe", "Oslo"]]}}
    span = {"from_name": "queue", "value": {"start": 0, "choices": ["span"]}}
    both = {"result": [*annotation("pay")["result"], path, span]}
    with pytest.raises(InputError, match="--label one of 'queue', 'place'"):
        read(tasks([both], [both]), "d.json")
    assert read(tasks([both]), "d.json", label="queue").labels == ["pay"]
    assert read(tasks([both]), "d.json", label="place").labels == ["Europe > Oslo"]


def test_prodigys_answers(read, predicted):
    answers = ["accept", "reject", "ignore", "accept", "unsure"]
    content = jsonl(
        {"text": a, "label": b, "answer": c} for (a, b), c in zip(PAIRS, answers, strict=False)
    )
    corpus = read(content, "d.jsonl")
    assert corpus.texts == [TEXTS[0], TEXTS[3]]
    assert noted(corpus, "1 rejected, 1 ignored")
    assert read(content, "d.jsonl", label="answer").labels == ["accept", "reject", "accept"]
    assert len(predicted(content, "d.jsonl")) == 5


def test_prodigys_annotators_vote(read):
    votes = [
        *[("one", "pay", "accept", "Al"), ("one", "pay", "reject", "Bo")],
        *[("two", "pay", "accept", "Al"), ("two", "app", "accept", "Bo")],
        *[("two", "app", "accept", "Cy"), ("three", "pay", "accept", "Al")],
        *[("three", "app", "reject", "Al")],
    ]
    corpus = read([("text", "label", "answer", "_annotator_id"), *votes], "d.jsonl")
    assert (corpus.texts, corpus.labels) == (["two", "three"], ["app", "pay"])
    assert noted(corpus, "disagree on 2 texts")


def test_a_column_of_other_answers_is_not_prodigys(read):
    assert read(
        [["text", "label", "answer"], ["a", "x", "reject"], ["b", "y", "Paris"]]
    ).labels == ["x", "y"]


def test_spacys_scores(read):
    def labels(*scores):
        return read(jsonl({"text": "a", "cats": own} for own in scores), "d.jsonl").labels

    assert labels({"a": 0.4, "b": 0.3, "c": 0.3}, {"a": False, "b": True}, {"a": 0}) == ["a", "b"]
    assert labels({"spam": 1}, {"spam": 0}, {}) == ["spam", "not spam"]


def test_rasas_markup_and_metadata(read):
    content = """version: "3.1"
nlu:
- intent: no
  examples: |
    - not [Oslo](city), [Rome]{"entity": "city"} or [Bern][{"entity": "a"}, {"entity": "b"}]
    - see [1] (below)
- synonym: city
  examples: |
    - town
- intent: faq/hours
  examples:
  - text: |
      open [today](day)?
    metadata: {mood: calm}
"""
    corpus = read(content, "nlu.yml")
    assert corpus.texts == ["not Oslo, Rome or Bern", "see [1] (below)", "open today?"]
    assert (corpus.labels, corpus.numbers) == (["no", "no", "faq/hours"], [5, 6, 12])
    with pytest.raises(InputError, match="not valid YAML"):
        read(content + "- intent: [", "nlu.yml")


def test_class_numbers_stay_for_a_model_or_a_label_map_that_uses_them(read, scored, save):
    content = hugging_face([0, 1, -1])
    assert read(content, "d.parquet").labels == ["pay", "ship"]
    assert scored(content, "d.parquet", ["-1", "0", "1"])[1] == ["0", "1"]
    assert read(content, "d.parquet", label_map=save("0,cash\n", "m.csv")).labels == [
        "cash",
        "ship",
    ]
    lists = {"_type": "List", "feature": {"_type": "ClassLabel", "names": ["a", "b"]}}
    assert read(hugging_face([[1], [0]], lists), "d.parquet").labels == ["b", "a"]


@pytest.mark.parametrize(
    ("classes", "content", "name"),
    [
        (["__label__a", "__label__b"], "one two\t__label__a\nthree four\t__label__b\n", "d.txt"),
        (["['a']", "['b']"], "text,label\none,['a']\ntwo,['b']\n", "d.csv"),
        (["a#b", "a", "b"], "text,label\none,a#b\ntwo,a\nthree,b\n", "d.csv"),
        (["1", "1.0"], "text,label\none,1\ntwo,1.0\n", "d.csv"),
        (["1", "2.0"], "text,label\none,1.0\ntwo,2\n", "d.csv"),
    ],
)
def test_labels_are_scored_as_the_model_spells_them(scored, classes, content, name):
    assert scored(content, name, classes)[1] == classes


def test_arffs_escapes_gaps_and_weights(read):
    content = ARFF + "'it\\'s 5%\\nless {2}',pay,{0.5}\n\"b\",?\n{0 '?', 1 app}, {3}\n?,app\n"
    corpus = read(content, "d.arff")
    assert corpus.texts == ["it's 5%\nless {2}", "?"]
    assert noted(corpus, "`--weight weight` uses them")
    assert read(content, "d.arff", weight="weight").weights == [0.5, 3]
    with pytest.raises(InputError, match=r"Row 5 .* one value for each attribute"):
        read(ARFF + "not quoted,pay\n", "d.arff")


@pytest.mark.parametrize("separator", ",;\t")
def test_a_bare_na_among_quoted_labels_is_missing(read, separator):
    rows = [
        '"","text","label"',
        '"1","NA","NA"',
        '"2","two\nlines",NA',
        '"3","NA",NA',
        '"4","c","EU"',
    ]
    assert read("\n".join(rows).replace(",", separator)).labels == ["NA", "EU"]
    assert read('"text","label"\n"a",1\n"b",NA\n"c",2\n'.replace(",", separator)).labels == [
        "1",
        "2",
    ]
    assert read('text,label\n"a, b",NA\nc,EU\n'.replace(",", separator)).labels == ["NA", "EU"]


def test_r_escapes_quotes_with_a_backslash(read):
    content = (
        '"text" "label"\n"1" "a 5\\" disk in C:\\tmp" "x"\n"2" "say \\"no\\"" "y"\n"3" "c" NA\n'
    )
    assert read(content, "d.txt").texts == ['a 5" disk in C:\\tmp', 'say "no"']


def test_an_unnamed_last_column_is_not_a_short_header(read):
    rows = [[n, a, b, "seen"] for n, (a, b) in enumerate(PAIRS)]
    assert read([["nr", "text", "label"], *rows]).labels == LABELS


def test_a_databases_null_is_no_label_text_or_id(read):
    content = "id,text,label\n\\N,a,x\n\\N,b,y\n3,c,\\N\n4,\\N,x\n"
    assert read(content, id="id").texts == ["a", "b"]


@pytest.mark.parametrize("separator", ",;\t")
def test_single_quotes(read, separator):
    texts = ["'one; two'", "'tis so", "'it''s; fine'", "'it's; not'", "'it\\'s; so'", "don't"]
    content = "".join(f"{label};{text}\n" for text, label in zip(texts, LABELS, strict=False))
    expected = ["one; two", "'tis so", "it's; fine", "it's; not", "it's; so", "don't"]
    corpus = read(("label;text\n" + content).replace(";", separator))
    assert corpus.texts == [text.replace(";", separator) for text in expected]


def test_a_text_keeps_single_quotes_of_its_own(read):
    assert read([["text", "label"], *PAIRS, ["'Great'", "app"]]).texts[-1] == "'Great'"
    tokens = "['so','late',',','again','today']"
    assert read([["text", "label"], [tokens, "a"], [tokens, "b"]]).texts == [tokens, tokens]


def test_a_first_word_is_a_label_only_where_evident_or_asked_for(read, predicted):
    questions = "".join(f"{word} is number {n}\n" for n, word in enumerate(["What", "Who"] * 9))
    with pytest.raises(InputError, match="a label, a space and the text, give --label first_word"):
        read(questions, "d.txt")
    corpus = read(questions, "d.txt", label="first_word")
    assert corpus.labels[:2] == ["What", "Who"]
    assert predicted(questions, "d.txt", corpus.columns)[0]["prediction"] == "<What is number 0>"


@pytest.mark.parametrize(("key", "other"), [("label", "source"), ("label", "id"), ("team", "id")])
@pytest.mark.parametrize("suffix", ["json", "jsonl"])
def test_the_labels_key_may_come_late(read, key, other, suffix):
    early = [
        {"text": f"not sorted {n}", other: n % 2 if other == "source" else n} for n in range(1100)
    ]
    records = early + [{"text": text, key: label} for text, label in PAIRS]
    corpus = read((json.dumps if suffix == "json" else jsonl)(records), f"d.{suffix}")
    assert corpus.labels == LABELS
    assert noted(corpus, "Left out 1,100 rows without a label")
