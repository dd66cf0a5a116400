"""Whether texts are English. It only chooses between two models, so it can be rough."""

import re
from collections.abc import Sequence

_FOREIGN_SHARE = 0.2
_ENGLISH = "the and of that with this for from you what how have not are it can my who why be"
# Common words of languages that often go a whole sentence without an accent.
_OTHER = (
    "der das und ist nicht ich ein eine mit mein het een niet ik mijn voor le les est une je pas "
    "pour el los las que por una para mi es di che il non sono um uma meu yang dan tidak saya "
    "untuk och jag inte og ikke jeg nie jest ang mga kwa ja ei bir ve bu hai nahi"
)
_ENGLISH_WORDS, _OTHER_WORDS = frozenset(_ENGLISH.split()), frozenset(_OTHER.split())


def is_english(texts: Sequence[str]) -> bool:
    return sum(map(_looks_foreign, texts)) <= _FOREIGN_SHARE * len(texts)


def _looks_foreign(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text[:1000].lower())
    foreign = sum(word in _OTHER_WORDS or not word.isascii() for word in words)
    return foreign > max(len(words) / 20, sum(word in _ENGLISH_WORDS for word in words))
