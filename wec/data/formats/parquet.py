"""Parquet."""

import datetime
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from wec.data.limits import MEBIBYTE
from wec.data.output import Batch, Layout
from wec.data.sources import File
from wec.data.table import Row, Table, unique_names
from wec.data.values import as_text, encodable
from wec.errors import InputError
from wec.store.filesystems import is_local

_ROWS_AT_ONCE = 256
_ARROW_TYPES = {
    frozenset({bool}): pa.bool_(),
    frozenset({int}): pa.int64(),
    frozenset({float}): pa.float64(),
    frozenset({int, float}): pa.float64(),
    frozenset({datetime.date}): pa.date32(),
    frozenset({datetime.datetime}): pa.timestamp("us"),
}


def read(file: File) -> Table:
    with _opened(file) as parquet:
        schema = parquet.schema_arrow
        groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
        file.check_size(sum(group.total_byte_size for group in groups))
    columns = unique_names(schema.names)

    def rows() -> Iterator[Row]:
        number = size = 0
        with _opened(file) as parquet:
            for batch in parquet.iter_batches(_ROWS_AT_ONCE, use_threads=False):
                size += batch.nbytes  # repeated values are stored once, so the metadata says less
                file.check_size(size)
                for cells in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                    number += 1
                    yield Row(number, dict(zip(columns, cells, strict=True)))

    return Table(
        file.name, columns, rows, arrow_types=dict(zip(columns, schema.types, strict=True))
    )


@contextmanager
def _opened(file: File) -> Iterator[pq.ParquetFile]:
    with file.open() as stream:
        try:
            yield pq.ParquetFile(stream, buffer_size=MEBIBYTE, pre_buffer=False)
        except (pa.ArrowException, UnicodeError, OSError) as error:
            if isinstance(error, OSError) and not is_local(file.filesystem):
                raise  # Arrow reports damage and network faults alike
            reason = " ".join(str(error).split())
            raise InputError(
                f"{file.name} is a damaged Parquet file ({reason}). Export it again."
            ) from error


def write(stream: BinaryIO, layout: Layout, batches: Iterable[Batch]) -> None:
    schema = pa.schema((encodable(name), _arrow_type(name, layout)) for name in layout.columns)
    with pq.ParquetWriter(stream, schema) as writer:
        for batch in batches:
            arrays = [
                _array([row.get(name) for row in batch], kind)
                for name, kind in zip(layout.columns, schema.types, strict=True)
            ]
            writer.write_batch(pa.record_batch(arrays, schema=schema))


def _arrow_type(column: str, layout: Layout) -> pa.DataType:
    """The input's own type, else the one that holds every value, else text."""
    if column in layout.arrow_types:
        return layout.arrow_types[column]
    return _ARROW_TYPES.get(frozenset(layout.value_types[column]), pa.string())


def _array(values: list[Any], kind: pa.DataType) -> pa.Array:
    if kind == pa.string():
        values = [None if value is None else encodable(as_text(value)) for value in values]
    return pa.array(values, kind)
