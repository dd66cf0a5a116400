"""Parquet."""

import datetime
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wec.data.formats.hugging_face import class_names
from wec.data.limits import MEBIBYTE
from wec.data.output import Batch, Layout
from wec.data.sources import File
from wec.data.table import Row, Table, unique_names
from wec.data.values import as_text, encodable
from wec.errors import InputError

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
                for cells in zip(*map(_values, batch.columns), strict=True):
                    number += 1
                    yield Row(number, dict(zip(columns, cells, strict=True)))

    types = dict(zip(columns, schema.types, strict=True))
    table = Table(file.name, columns, rows, arrow_types=types)
    table.class_names = class_names(schema.metadata)
    table.label_columns = [] if "label" in columns else list(table.class_names)
    return table


@dataclass(frozen=True)
class _Ticks:
    """A time that `datetime` cannot hold. Arrow takes it back as a number, and others as text."""

    count: int
    kind: pa.DataType

    def __index__(self) -> int:
        return self.count

    def __str__(self) -> str:
        unit: Any = getattr(self.kind, "unit", "D" if self.kind == pa.date32() else "ms")
        if pa.types.is_duration(self.kind):
            return f"{self.count} {unit}"
        text = str(np.datetime64(self.count, unit))
        if pa.types.is_time(self.kind):
            return text.partition("T")[2]
        return text + "+00:00" * bool(getattr(self.kind, "tz", None))


def _values(column: pa.Array) -> list[Any]:
    if "[ns" not in str(column.type):  # Arrow drops or refuses nanoseconds, at any depth
        with suppress(OverflowError, ValueError):
            return column.to_pylist()
    return list(map(_value, column))


def _value(scalar: pa.Scalar) -> Any:
    if not scalar.is_valid:
        return None
    if isinstance(scalar, pa.StructScalar):
        return {name: _value(field) for name, field in scalar.items()}
    if isinstance(scalar, pa.MapScalar):
        return [(_value(pair[0]), _value(pair[1])) for pair in scalar.values]
    if isinstance(scalar, pa.ListScalar):
        return _values(scalar.values)
    if isinstance(scalar, pa.DictionaryScalar):
        return _value(scalar.value)
    if not pa.types.is_temporal(scalar.type):
        return scalar.as_py()
    if getattr(scalar.type, "unit", None) != "ns" or scalar.value % 1000 == 0:
        with suppress(OverflowError, ValueError):
            return scalar.as_py()
    return _Ticks(scalar.value, scalar.type)


@contextmanager
def _opened(file: File) -> Iterator[pq.ParquetFile]:
    with file.open() as stream:
        try:
            # As nanoseconds, Spark's timestamps would wrap around after the year 2262.
            yield pq.ParquetFile(
                stream, buffer_size=MEBIBYTE, pre_buffer=False, coerce_int96_timestamp_unit="us"
            )
        except (pa.ArrowException, UnicodeError, OSError) as error:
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
