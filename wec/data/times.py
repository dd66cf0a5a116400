"""A column of numbers or dates as floats that sort by time."""

import math
import re
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime

from dateutil import parser

from wec.data.values import quoted
from wec.errors import InputError

_NUMERIC_DATE = re.compile(r"(\d{1,4})[./-](\d{1,2})[./-](\d{1,4})(?!\d)[ ,T]*(.*)")
_ORDERS = {"day first": (2, 1, 0), "month first": (2, 0, 1), "year first": (0, 1, 2)}
_ADVICE = "Write the time column as numbers, or as dates like 2024-01-31."


def parse_times(values: Sequence[str], where: Callable[[int], str]) -> list[float]:
    """Dates become seconds since 1970. Those without a time zone count as UTC."""
    distinct = list(dict.fromkeys(values))

    def refuse(value: str, reason: str) -> InputError:
        found = f"has the time {quoted(value)}, which {reason}" if value else "has no time"
        return InputError(f"{where(values.index(value))} {found}. {_ADVICE}")

    if "" in distinct:
        raise refuse("", "")
    times = {value: number for value in distinct if (number := _number(value)) is not None}
    if len(times) == len(distinct):
        return [times[value] for value in values]
    if times:
        raise refuse(next(iter(times)), "is a number among values that are not")

    unsettled = []
    for value in distinct:
        if (time := _evident_time(value)) is not None:
            times[value] = time
        else:
            unsettled.append(value)
    # One order of day and month must fit the whole column.
    readings: dict[str, dict[str, float]] = {order: {} for order in _ORDERS}
    for value in unsettled:
        for order in list(readings):
            if (time := _time_in_order(value, order)) is None:
                del readings[order]
            else:
                readings[order][value] = time
        if not readings:
            raise refuse(value, "is not a date, or not in the order of the dates before it")
    for value in unsettled:
        if len({reading[value] for reading in readings.values()}) > 1:
            raise refuse(value, f"could be {' or '.join(readings)}")
    times |= next(iter(readings.values()))
    return [times[value] for value in values]


def _number(value: str) -> float | None:
    try:
        return number if math.isfinite(number := float(value)) else None
    except ValueError:
        return None


def _seconds(moment: datetime) -> float:
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _evident_time(value: str) -> float | None:
    """The time of an ISO date, or of one with a full year and no doubt about its month."""
    try:
        return _seconds(datetime.fromisoformat(value))
    except ValueError:
        pass
    numeric = _NUMERIC_DATE.fullmatch(value)
    if numeric:
        return _time_in_order(value, "year first") if len(numeric[1]) == 4 else None
    try:
        moment = parser.parse(value, default=datetime(1, 1, 1))
    except ValueError, OverflowError:
        return None
    has_one_reading = moment == parser.parse(value, default=datetime(1, 1, 1), dayfirst=True)
    is_year_first = re.match(r"\d{4}", value)
    return _seconds(moment) if moment.year > 1 and (has_one_reading or is_year_first) else None


def _time_in_order(value: str, order: str) -> float | None:
    numeric = _NUMERIC_DATE.fullmatch(value)
    if numeric is None:
        return None
    year, month, day = (numeric[place + 1] for place in _ORDERS[order])
    if len(year) not in (2, 4):
        return None
    try:
        full_year = datetime.strptime(year, "%y").year if len(year) == 2 else int(year)
        midnight = datetime.combine(date(full_year, int(month), int(day)), datetime.min.time())
        return _seconds(parser.parse(numeric[4], default=midnight) if numeric[4] else midnight)
    except ValueError, OverflowError:
        return None
