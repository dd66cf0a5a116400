"""What a cell's value says, whatever format it came from."""

import datetime
import json
import math
import re
import unicodedata
from collections.abc import Iterable
from itertools import islice

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d+)*\.?|[.,]\d+)([eE][+-]?\d+)?%?", re.ASCII)
_FIGURES = re.compile(r"[\d\s.,:/+%TZ-]*\d[\d\s.,:/+%TZ-]*")


def as_text(value: object) -> str:
    """A string as it is, and any other value as a person would write it."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, float):
        if math.isnan(value):
            return ""
        # Excel has only floats, and pandas turns whole numbers into them.
        return str(int(value)) if value.is_integer() and abs(value) < 1e16 else str(value)
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=as_text)
    if isinstance(value, bytes):
        return value.decode("utf-8", "surrogateescape")
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return str(value)


def encodable(text: str) -> str:
    """The text with each undecodable byte spelled out, so that it can be written as UTF-8."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def tidy(value: object) -> str:
    """A label, an id or a column name, with composed accents and no surrounding spaces."""
    return unicodedata.normalize("NFC", as_text(value).strip())


def caseless(value: object) -> str:
    """What spellings that differ only in case, surrounding spaces or accent form share."""
    return unicodedata.normalize("NFC", tidy(value).casefold())


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def is_figures(text: str) -> bool:
    """Whether it is a number, a date or a time."""
    return len(text) < 40 and _FIGURES.fullmatch(text) is not None


def quoted(value: str) -> str:
    """A user's value, short and safe to print on one line."""
    return repr(value if len(value) <= 60 else value[:57] + "...")


def listed(values: Iterable[str], most: int = 12) -> str:
    shown = [quoted(value) for value in islice(values, most + 1)]
    return ", ".join(shown[:most]) + (" and more" if len(shown) > most else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
