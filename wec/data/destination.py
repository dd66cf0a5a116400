"""Where predictions go, and in which format."""

import gzip
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from hashlib import file_digest
from itertools import chain, count
from pathlib import Path
from typing import Any, BinaryIO, cast
lazy from compression import zstd

from wec.data.formats import delimited, json_records
from wec.data.output import Batch, Layout
from wec.data.sources import format_suffix, unpacked_name
from wec.errors import InputError
from wec.store.atomic import atomic_write
from wec.store.filesystems import is_local, locate, open_binary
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


def write_beside_earlier[Result](output: str, write: Callable[[str], Result]) -> tuple[str, Result]:
    """Have `write` make a file, and keep it as `output` without replacing any other.

    Other content gets the first free name of NAME-2.csv, NAME-3.csv and so on. Content that is
    there already is not kept twice. Returns the file's name, and what `write` returned.
    """
    ending = len(format_suffix(output)) + len(output) - len(unpacked_name(output))
    stem, suffix = output[: len(output) - ending], output[len(output) - ending :]
    filesystem, path = locate(output)
    beside = Path(path).parent if is_local(filesystem) else None  # so that it can be renamed
    if beside:
        beside.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".part", ".", beside) as folder:
        draft = Path(folder, f".draft{suffix}")
        result = write(str(draft))
        names = chain([output], (f"{stem}-{number}{suffix}" for number in count(2)))
        return next(name for name in names if _keep_as(draft, name)), result


def _keep_as(draft: Path, uri: str) -> bool:
    """False if the name holds other content. Of two runs at once, only one can take a name."""
    filesystem, path = locate(uri)
    with suppress(FileExistsError):
        if is_local(filesystem):
            Path(path).touch(exist_ok=False)
            return bool(draft.replace(path))
        if not filesystem.exists(path):
            filesystem.put_file(str(draft), path, mode="create")
            return True
    if filesystem.size(path) != draft.stat().st_size:
        return False
    with draft.open("rb") as new, open_binary(filesystem, path) as old:
        return len({file_digest(cast(Any, file), "sha256").digest() for file in (new, old)}) == 1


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
