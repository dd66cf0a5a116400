"""Settings that give a number for each of some classes."""

from collections.abc import Mapping, Sequence

from wec.data.values import as_text, caseless, listed, quoted
from wec.errors import InputError

OTHERS = "*"  # stands for every class that is not named


def by_class(value: object) -> dict[str, float] | None:
    """From a mapping, or from entries such as `billing=0.9`. A bare number is for every class."""
    if value is None or isinstance(value, Mapping):
        pairs = [(str(name), as_text(number)) for name, number in (value or {}).items()]
    else:
        entries = value if isinstance(value, list | tuple) else [value]
        parts = [as_text(entry).rpartition("=") for entry in entries]
        pairs = [(name.strip() or OTHERS, number) for name, _, number in parts]
    found = {}
    for name, number in pairs:
        try:
            found[name] = float(number)
        except ValueError:
            raise InputError(
                f"{quoted(number)} is not a number. Give a class and a number, such as billing=0.9."
            ) from None
    return found or None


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
