"""One form for texts that differ only in how their characters are written."""

import re
import unicodedata

_STRAIGHT = {
    **dict.fromkeys("\u2010\u2012\u2013\u2014\u2015", "-"),
    **dict.fromkeys("\u2018\u2019\u201a\u201b", "'"),
    **dict.fromkeys("\u201c\u201d\u201e\u201f", '"'),
}
_CURLY = re.compile(f"[{''.join(_STRAIGHT)}]")


def normalise(text: str) -> str:
    """One form for composed and decomposed accents, ligatures and full-width letters."""
    return unicodedata.normalize("NFKC", text)


def plain(text: str) -> str:
    """Normalised, and with a keyboard's dashes and quotation marks for a word processor's."""
    if text.isascii():
        return text
    return _CURLY.sub(lambda mark: _STRAIGHT[mark[0]], normalise(text))
