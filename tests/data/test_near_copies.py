import numpy as np
import pytest

from wec.data.near_copies import COPY, NEAR_COPY, NEW, Fingerprints, group_near_copies

SCRIPTS = {
    "Latin": (0x61, 26, 6, " "),
    "Cyrillic": (0x430, 32, 6, " "),
    "Han": (0x4E00, 900, 1, ""),
}


def sentences(count, words=14, seed=0, script="Latin"):
    first, letters, length, space = SCRIPTS[script]
    codes = first + np.random.default_rng(seed).integers(letters, size=(count, words, length))
    return [space.join("".join(map(chr, word)) for word in text) for text in codes]


TEXTS, LABELS = sentences(200), [0, 1] * 100
[DISCLAIMER] = sentences(1, 150, seed=1)


def filled(text, seed):
    words, slots = text.split(), sentences(2, 1, seed)
    return " ".join([*words[:4], slots[0], *words[4:], slots[1], f"#{seed}"])


CHANGES = {
    "reply": lambda text, _: f"Fwd: {text}",
    "sign-off": lambda text, _: f"{text}\nMany thanks and kind regards from all of us, Ann",
    "quoted": lambda text, row: f"{sentences(1, 40, 100 + row)[0]}\n> {text}",
    "slots": lambda text, row: filled(text, 100 + row),
}


@pytest.mark.parametrize("boilerplate", ["", DISCLAIMER], ids=["bare", "disclaimer"])
@pytest.mark.parametrize("change", CHANGES)
def test_near_copies_are_grouped_and_recognised(change, boilerplate):
    texts = [f"{boilerplate} {text}" for text in TEXTS]
    copies = [f"{boilerplate} {CHANGES[change](text, row)}" for row, text in enumerate(TEXTS)]
    groups = group_near_copies(texts + copies, LABELS * 2)
    assert len(set(groups)) == 200
    assert np.array_equal(groups[:200], groups[200:])
    found = Fingerprints.of(texts[:100], LABELS[:100]).find(copies)
    assert found.tolist() == [NEAR_COPY] * 100 + [NEW] * 100


@pytest.mark.parametrize("script", SCRIPTS)
def test_any_script_is_read(script):
    texts = sentences(50, script=script)
    groups = group_near_copies(texts + [text[1:] for text in texts], LABELS[:100])
    assert len(set(groups)) == 50
    assert np.array_equal(groups[:50], groups[50:])


def test_a_template_is_one_group_however_often_it_is_filled_in():
    texts = [filled(TEXTS[row % 4], 100 + row) for row in range(1200)]
    groups = group_near_copies(texts, [row % 2 for row in range(1200)])
    assert len(set(groups)) == 4
    assert (groups.reshape(-1, 4) == groups[:4]).all()


@pytest.mark.parametrize("labels", [LABELS, [0] * 195 + [1] * 5, [0] * 200])
@pytest.mark.parametrize("every", [1, 5])
def test_boilerplate_joins_nothing(labels, every):
    texts = [f"{DISCLAIMER * (row % every == 0)} {t}" for row, t in enumerate(sentences(200, 3))]
    labels = np.roll(labels, 1)  # so that the rare label has the disclaimer too
    assert len(set(group_near_copies(texts, labels))) == 200


def test_short_texts_that_are_half_alike_are_a_template_only_in_numbers():
    slots = sentences(20, 1)
    texts = [f"{slots[row]} asks where the {slots[row + 10]} parcel is" for row in range(10)]
    assert len(set(group_near_copies(texts, [0] * 7 + [1] * 3))) == 4


def test_a_short_text_does_not_join_the_long_ones_that_hold_it():
    texts = [f"{text} thanks for your help" for text in sentences(5, 60)] + ["thanks for your help"]
    assert len(set(group_near_copies(texts, [0] * 6))) == 6


def test_a_long_chain_is_cut_where_the_label_changes():
    words = " ".join(TEXTS).split()
    texts = [" ".join(words[3 * row : 3 * row + 13]) for row in range(200)]
    groups = group_near_copies(texts, np.arange(200) // 10 % 2)
    assert len(set(groups)) == 20


def test_digits_count_only_where_there_are_no_words():
    rows = [" ".join(f"t{term}" for term in range(first, first + 30)) for first in (0, 1, 50)]
    texts = ["Re: Order 12 is late!", "order #A9876  IS\tlate", "404", "500", "", "\ud800", *rows]
    groups = group_near_copies(texts, range(9))
    assert groups[0] == groups[1]
    assert groups[6] == groups[7]
    assert len(set(groups)) == 7


def test_fingerprints_are_small_stable_and_bounded():
    prints = Fingerprints.of(["the parcel never came"], [0])
    assert (prints.keys.tolist(), prints.sketches[0, :4].tolist()) == (
        [3511907260350294168],
        [30664, 49165, 9701, 0],
    )
    sample = Fingerprints(**vars(Fingerprints.of(TEXTS, LABELS, most=50)))
    assert sum(array.nbytes for array in vars(sample).values()) == 50 * 32 + 8
    assert (sample.find(TEXTS) == COPY).sum() == 50
    assert sample.total == 200
