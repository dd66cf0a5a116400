"""Settings that give a number for each of some classes."""

from collections.abc import Mapping, Sequence

from wec.data.values import as_text, caseless, listed, quoted
from wec.errors import InputError

OTHERS = "*"  # stands for every class that is not named


def by_class(value: object) -> dict[str, object] | None:
    """From a mapping, or from entries such as `billing=0.9`. A bare number is for every class."""
    if value is None or isinstance(value, Mapping):
        return {str(name): own for name, own in (value or {}).items()} or None
    entries = value if isinstance(value, list | tuple) else [value]
    parts = [as_text(entry).rpartition("=") for entry in entries]
    try:
        return {name.strip() or OTHERS: float(number) for name, _, number in parts} or None
    except ValueError:
        given = listed(map(as_text, entries))
        raise InputError(f"Cannot read {given}. Write CLASS=NUMBER, such as billing=0.9.") from None


def numbered(values: Mapping[str, float] | None, names: Sequence[str]) -> dict[int, float]:
    """The named classes' values, by the classes' numbers."""
    number_of = {caseless(name): number for number, name in enumerate(names)}
    number_of |= {name: number for number, name in enumerate(names)}
    found = {}
    for name, value in (values or {}).items():
        if name != OTHERS:
            if (number := number_of.get(name, number_of.get(caseless(name)))) is None:
                raise InputError(f"There is no class {quoted(name)}. Choose from {listed(names)}.")
            found[number] = value
    return found
