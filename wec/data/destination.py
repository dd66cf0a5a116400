"""Where predictions go, and in which format."""

import gzip
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast
lazy from compression import zstd

from wec.data.formats import delimited, json_records
from wec.data.output import Batch, Layout
from wec.data.sources import File, format_suffix
from wec.errors import InputError
from wec.store.atomic import atomic_write
from wec.store.filesystems import is_local, locate
lazy from wec.data.formats import excel, parquet

Writer = Callable[[BinaryIO, Layout, Iterable[Batch]], None]

_TEXT_WRITERS: dict[str, Writer] = {
    "": delimited.write,
    ".csv": delimited.write,
    ".txt": delimited.write,
    ".tsv": partial(delimited.write, separator="\t"),
    ".jsonl": json_records.write_lines,
    ".ndjson": json_records.write_lines,
    ".json": json_records.write_array,
}


def writer_for(output: str | None) -> Writer:
    suffix = format_suffix(output or "")
    if suffix == ".parquet":
        return parquet.write
    if suffix == ".xlsx":
        return excel.write
    if suffix not in _TEXT_WRITERS:
        raise InputError(
            f"Cannot write {output}. End its name in .csv, .tsv, .jsonl, .json, .parquet or .xlsx."
        )
    return _TEXT_WRITERS[suffix]


def write_rows(output: str, columns: Sequence[str], rows: Batch, *, escape_formulas: bool) -> None:
    """Write these columns of rows that are all in memory."""
    layout = Layout(list(columns), len(rows), escape_formulas=escape_formulas)
    rows = [{name: row[name] for name in columns} for row in rows]
    for name in columns:
        layout.observe(name, [row[name] for row in rows])
    with open_output(None if output == "-" else output) as stream:
        writer_for(output)(stream, layout, [rows] if rows else [])


def check_replaceable(output: str, inputs: Iterable[File], protected: Iterable[str]) -> None:
    filesystem, path = locate(output)
    is_here = is_local(filesystem)
    if is_here and Path(path).is_dir():
        raise InputError(f"The output {output} is a folder. Give the name of a file.")
    kept = [(file.filesystem, file.path) for file in inputs] + list(map(locate, protected))
    for other_filesystem, other in kept:
        if is_here and is_local(other_filesystem):
            is_same = Path(path).exists() and Path(other).exists() and Path(path).samefile(other)
        else:
            is_same = (filesystem.protocol, path) == (other_filesystem.protocol, other)
        if is_same:
            raise InputError(
                f"The output {output} would overwrite the input or the model. Give another name."
            )


@contextmanager
def open_output(output: str | None) -> Iterator[BinaryIO]:
    if output is None:
        sys.stdout.flush()
        yield sys.stdout.buffer
    elif output.lower().endswith(".gz"):
        with atomic_write(output) as file, gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
            yield cast(BinaryIO, packed)
    elif output.lower().endswith(".zst"):
        with atomic_write(output) as file, zstd.open(file, "wb") as zstandard:
            yield cast(BinaryIO, zstandard)
    else:
        with atomic_write(output) as file:
            yield file
