"""Excel workbooks, old and new, and OpenDocument sheets."""

import datetime
import io
import math
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, BinaryIO

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)
lazy import xlsxwriter

from wec.data import limits
from wec.data.grid import grid_table, top_records
from wec.data.header import Record, count_known_names
from wec.data.output import Batch, Layout
from wec.data.sources import File
from wec.data.table import Hints, Table
from wec.data.values import as_text, encodable, listed, quoted
from wec.errors import InputError

MAX_ROWS = 1_048_576
MAX_CELL_LENGTH = 32_767  # in UTF-16 units
_EXACT_WHOLE_NUMBERS = 10**15
_CREATED = datetime.datetime(2000, 1, 1)  # fixed, so that the same rows give the same bytes


def read(file: File, hints: Hints) -> Table:
    sheets = _load_sheets(replace(file, max_bytes=min(file.max_bytes, limits.MAX_WORKBOOK_BYTES)))
    if not sheets:
        raise InputError(f"{file.name} is empty. Check the export.")
    sheet = _choose_sheet(sheets, file.name, hints)
    table = grid_table(file.name, lambda: _records(sheet), hints)
    if others := [other.name for other in sheets if other is not sheet]:
        table.notes.append(
            f"Read the sheet {quoted(sheet.name)} of {file.name}, not {listed(others)}."
        )
    return table


def _load_sheets(file: File) -> list[CalamineSheet]:
    with file.open() as stream:
        content = io.BytesIO(stream.read())
    try:
        if content.getbuffer()[:2] == b"PK":
            file.check_size(sum(part.file_size for part in zipfile.ZipFile(content).infolist()))
            content.seek(0)
        workbook = CalamineWorkbook.from_filelike(content)
        names = [
            sheet.name
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
        if file.sheet and file.sheet not in workbook.sheet_names:
            raise InputError(f"{file.name} does not exist. The sheets are {listed(names)}.")
        wanted = [file.sheet] if file.sheet else names
        sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in wanted]
        return [sheet for sheet in sheets if sheet.start is not None]
    except (CalamineError, zipfile.BadZipFile, MemoryError) as error:
        raise InputError(
            f"{file.name} cannot be read as a workbook ({' '.join(str(error).split())}). "
            "Unpack it if it is an archive, or save it again without a password."
        ) from error


def _choose_sheet(sheets: list[CalamineSheet], name: str, hints: Hints) -> CalamineSheet:
    """The sheet with the most known column names or, where none has any, the largest."""

    def known_names(sheet: CalamineSheet) -> int:
        top = top_records(_records(sheet))[:20]
        return max((count_known_names(record.cells, hints) for record in top), default=0)

    ratings = list(map(known_names, sheets))
    best = [sheet for sheet, rating in zip(sheets, ratings, strict=True) if rating == max(ratings)]
    if len(best) > 1 and max(ratings):
        raise InputError(
            f"{name} has tables on the sheets {listed(sheet.name for sheet in best)}. "
            f"Name each one to read, as in '{name}#{best[0].name}'."
        )
    return max(best, key=lambda sheet: sheet.height * sheet.width)


def _records(sheet: CalamineSheet) -> Iterator[Record]:
    for number, cells in enumerate(sheet.iter_rows(preserve_errors=True, empty_as_none=True), 1):
        yield Record(number, list(map(_value, cells)))


def _value(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < _EXACT_WHOLE_NUMBERS:
        return int(cell)
    return cell.value if isinstance(cell, CellError) else cell


def write(stream: BinaryIO, layout: Layout, batches: Iterable[Batch]) -> None:
    _check_fits(layout.row_count + 1, len(layout.columns))
    with tempfile.TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        with xlsxwriter.Workbook(stream, options) as workbook:
            workbook.set_properties({"created": _CREATED})
            sheet = workbook.add_worksheet("predictions")
            sheet.freeze_panes(1, 0)
            formats: dict[type, Any] = {
                datetime.date: workbook.add_format({"num_format": "yyyy-mm-dd"}),
                datetime.datetime: workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
            }
            for column, name in enumerate(layout.columns):
                _write_cell(sheet, 0, column, name, formats)
            for row, cells in enumerate((cells for batch in batches for cells in batch), 1):
                _check_fits(row + 1, len(layout.columns))
                for column, name in enumerate(layout.columns):
                    _write_cell(sheet, row, column, cells.get(name), formats)


def _check_fits(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > limits.MAX_COLUMNS:
        raise InputError(
            f"An Excel sheet holds {MAX_ROWS:,} rows and {limits.MAX_COLUMNS:,} columns, and the "
            "output has more. Write .csv, .jsonl or .parquet instead."
        )


def _write_cell(sheet: Any, row: int, column: int, value: Any, formats: dict[type, Any]) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif _is_exact_number(value):
        sheet.write_number(row, column, value)
    elif type(value) in formats and value.year > 1900 and not getattr(value, "tzinfo", None):
        sheet.write_datetime(row, column, value, formats[type(value)])
    elif text := encodable(as_text(value)):
        if len(text.encode("utf-16-le")) > 2 * MAX_CELL_LENGTH:
            raise InputError(
                f"Row {row + 1} of the output has a cell longer than Excel's {MAX_CELL_LENGTH:,} "
                "characters. Write .csv, .jsonl or .parquet instead."
            )
        if text.startswith("<r>") and text.endswith("</r>"):
            # Whole, XlsxWriter would take it for its own markup and leave it unescaped.
            sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            sheet.write_string(row, column, text)


def _is_exact_number(value: Any) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, int) and abs(value) < _EXACT_WHOLE_NUMBERS
