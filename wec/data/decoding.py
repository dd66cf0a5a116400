"""Bytes to text."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import filterfalse, islice
from typing import BinaryIO, TextIO

import chardet

from wec.data import limits
from wec.data.sources import File
from wec.errors import InputError

_BLOCK_BYTES = 100_000
_MOST_BLOCKS = 10
_LONG_ASCII = re.compile(rb"([\0-\x7f]{16})(?:[\0-\x7f]{16})+(?=[\0-\x7f]{16})")
# Two are parts of larger code pages, and the others match the escapes in a terminal's log.
_UNWANTED = ("euc_kr", "tis-620", "iso2022_jp_2", "iso2022_jp_2004", "iso2022_jp_ext")


def name_encoding(file: File) -> str | None:
    """The file's encoding, or None if it is not text."""
    with file.open() as stream:
        sample = _sample(stream)
    return chardet.detect(
        sample, encoding_era=chardet.EncodingEra.MODERN_WEB, exclude_encodings=_UNWANTED
    )["encoding"]


def _sample(stream: BinaryIO) -> bytes:
    """The file's start and its first accents, however late. ASCII between them would drown them."""
    blocks = iter(partial(stream.read, _BLOCK_BYTES), b"")
    chosen = [next(blocks, b""), *islice(filterfalse(bytes.isascii, blocks), _MOST_BLOCKS)]
    return _LONG_ASCII.sub(rb"\1", b"".join(chosen))


@contextmanager
def decoded(stream: BinaryIO, encoding: str, name: str) -> Iterator[TextIO]:
    """Bytes that do not fit become lone surrogates, so that they spoil one row and not the file."""
    try:
        is_utf8 = codecs.lookup(encoding).name == "utf-8"
        codec = "utf-8-sig" if is_utf8 else encoding
        text = io.TextIOWrapper(stream, codec, errors="surrogateescape", newline="")
    except LookupError as error:
        raise InputError(f"Unknown encoding {encoding!r}. Try utf-8 or cp1252.") from error
    try:
        yield text
    except UnicodeError as error:
        raise InputError(
            f"{name} is not valid {encoding}. Name its encoding with --encoding."
        ) from error
    finally:
        if not stream.closed:
            text.detach()  # the stream is the caller's to close


def bounded_lines(text: TextIO, name: str) -> Iterator[str]:
    """Lines with their line ends."""
    lines = iter(partial(text.readline, limits.MAX_ROW_CHARACTERS + 1), "")
    for number, line in enumerate(lines, 1):
        if len(line) > limits.MAX_ROW_CHARACTERS:
            raise InputError(
                f"Line {number} of {name} is longer than the limit of "
                f"{limits.MAX_ROW_CHARACTERS:,} characters. Shorten or remove it."
            )
        yield line


def read_lines(file: File, encoding: str) -> Iterator[str]:
    with file.open() as stream, decoded(stream, encoding, file.name) as text:
        yield from bounded_lines(text, file.name)


def read_text(file: File, encoding: str, max_characters: int = -1) -> str:
    with file.open() as stream, decoded(stream, encoding, file.name) as text:
        return text.read(max_characters)
