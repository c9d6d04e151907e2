"""Writing rows to the sheets of an Excel workbook. Text stays text, whatever it looks like."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any

from warehouse import text
from warehouse.errors import PavecastError
from warehouse.text import Relation

SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
CELL_CHARACTERS = 32_767
_STYLES = {"date": "yyyy-mm-dd", "timestamp": "yyyy-mm-dd hh:mm:ss", "varchar": "@"}


@contextmanager
def workbook(path: Path) -> Iterator[Any]:
    """An XlsxWriter workbook that holds one row in memory, so each sheet is written from the top down."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import XlsxFileError

    book = Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
    yield book
    try:
        book.close()
    except XlsxFileError as error:
        raise PavecastError(f"Cannot write the workbook: {error}") from None


def add_rows(
    book: Any,
    name: str,
    rows: Relation,
    styles: Mapping[str, str] | None = None,
    widths: Mapping[str, float] | None = None,
) -> Any:
    """Add a sheet of rows under their header. Columns may be given Excel's number formats, and widths."""
    if len(rows.columns) > SHEET_COLUMNS:
        raise PavecastError(
            f"A sheet holds {SHEET_COLUMNS:,} columns, and there are {len(rows.columns):,}. Use .parquet or .csv."
        )
    if rows.limit(SHEET_ROWS).shape[0] == SHEET_ROWS:
        raise PavecastError(
            f"A sheet holds {SHEET_ROWS - 1:,} rows, and there are more. Use .parquet or .csv."
        )
    native = ("boolean", "date", "timestamp")
    cells = rows.project(
        ", ".join(
            f"#{place}" if text.is_number(kind.id) or kind.id in native else f"#{place}::varchar"
            for place, kind in enumerate(rows.types, 1)
        )
    )
    sheet, bold, formats = book.add_worksheet(name), book.add_format({"bold": True}), []
    sheet.freeze_panes(1, 0)
    for place, (column, kind) in enumerate(zip(rows.columns, cells.types, strict=True)):
        width = (widths or {}).get(column, 19 if kind.id == "timestamp" else 11)
        sheet.set_column(place, place, max(len(column) + 2, width))
        sheet.write_string(0, place, column, bold)
        formats.append(
            book.add_format({"num_format": (styles or {}).get(column, _STYLES.get(kind.id, "General"))})
        )
    for row_no, row in enumerate(text.one_by_one(cells), 1):
        for place, value in enumerate(row):
            if value is not None:
                write_cell(sheet, row_no, place, value, formats[place])
    return sheet


def add_legend(book: Any, name: str, lines: Iterable[Sequence[str]]) -> None:
    """Add a sheet that gives each column's unit and description."""
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True})
    sheet.set_column(0, 0, 32)
    for row_no, line in enumerate([("column", "unit", "description"), *lines]):
        for place, value in enumerate(line):
            sheet.write_string(row_no, place, value, None if row_no else bold)


def write_cell(sheet: Any, row_no: int, place: int, value: Any, style: Any) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row_no, place, value)
    elif isinstance(value, date) and value.year >= 1900:
        sheet.write_datetime(row_no, place, value, style)
    # Excel has no dates before 1900, and keeps 15 digits of a number.
    elif isinstance(value, str | date) or (isinstance(value, int) and abs(value) >= 10**15):
        if len(str(value)) > CELL_CHARACTERS:
            raise PavecastError(f"Row {row_no:,} has a value too long for a cell. Use .parquet or .csv.")
        sheet.write_string(row_no, place, str(value), style)
    elif math.isfinite(value):
        sheet.write_number(row_no, place, value, style)
    elif math.isinf(value):
        sheet.write_string(row_no, place, str(value))
