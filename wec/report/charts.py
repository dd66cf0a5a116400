"""The geometry of the charts. The templates draw them as SVG, in the reader's own fonts."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from wec.report.facts import Facts

_LABEL_WIDTH = 36  # in narrow characters


@dataclass(frozen=True)
class Axis:
    """Maps values to pixels, between round ticks."""

    ticks: list[float]
    start: float
    end: float

    def __call__(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.end - self.start), 1)


def axis(values: Sequence[float], start: float, end: float, least_step: float = 0.001) -> Axis:
    low, high = min(values), max(values)
    rough = max((high - low) / 5, least_step)
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough * 0.999)
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    if first == last:
        first, last = (first - 1, last) if first else (0, 1)
    return Axis([round(tick * step, 6) for tick in range(first, last + 1)], start, end)


class Cell(NamedTuple):
    row: int
    column: int
    rows: int
    share: float  # of its row


class Matrix(NamedTuple):
    names: list[str]
    labels: list[str]  # the names, cut to fit
    cells: list[Cell]
    size: int  # of a cell, in pixels
    font: int
    margin: int  # the room for the labels
    upright: bool  # whether the columns' labels fit without being turned


def confusion(facts: Facts) -> Matrix:
    place = {number: at for at, number in enumerate(facts.drawn)}
    right = [[number, number, int(facts.right[number])] for number in facts.drawn]
    cells = [
        Cell(place[label], place[predicted], count, count / int(facts.sizes[label]))
        for label, predicted, count in right + facts.scores["confusion"]
        if count and label in place and predicted in place
    ]
    names = [facts.names[number] for number in facts.drawn]
    labels = [_shortened(name) for name in names]
    size = max(11, min(84, 520 // len(names)))
    font = min(13, size - 1)
    margin = round(0.6 * font * max(map(_width, labels))) + 10
    return Matrix(names, labels, cells, size, font, margin, margin <= size + 6)


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def _shortened(name: str) -> str:
    if _width(name) <= _LABEL_WIDTH:
        return name
    name = name[:_LABEL_WIDTH]
    while _width(name) >= _LABEL_WIDTH:
        name = name[:-1]
    return name + "…"
