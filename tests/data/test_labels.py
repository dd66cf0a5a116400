"""Which numbers are classes."""

import numpy as np
import pytest

from wec.data.in_memory import as_labels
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
