"""Bytes to text."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, TextIO

import chardet

from wec.data import limits
from wec.data.sources import File
from wec.errors import InputError

_EVIDENCE_BYTES = 100_000


def name_encoding(file: File) -> str | None:
    """The file's encoding, or None if it is not text."""
    with file.open() as stream:
        evidence = _evidence(stream)
    return chardet.detect(
        evidence, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True
    )["encoding"]


def _evidence(stream: BinaryIO) -> bytes:
    """The lines that are not ASCII, however late they come. Only they tell encodings apart."""
    evidence = b""
    block = stream.read(_EVIDENCE_BYTES)
    if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in block[:4]:
        return block  # picking lines would cut wide characters in half
    while block and len(evidence) < _EVIDENCE_BYTES:
        block += stream.readline(limits.MAX_ROW_CHARACTERS)
        if not block.isascii():
            evidence += b"".join(line for line in block.splitlines(True) if not line.isascii())
        if len(block) > limits.MAX_ROW_CHARACTERS and b"\r" not in block:
            break  # the reader refuses this line, so what follows it does not matter
        block = stream.read(_EVIDENCE_BYTES)
    return evidence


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
    number = 0
    while line := text.readline(limits.MAX_ROW_CHARACTERS + 1):
        number += 1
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
