"""Writing a table, view or query to Parquet, CSV or xlsx, in pieces."""

import difflib
import math
import re
from collections import Counter
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any

import duckdb

from warehouse import conversion, gis, maps, text
from warehouse.attach import CATALOG, Connection
from warehouse.database import Db, connect, is_simulated
from warehouse.definitions import REFERENCE, Meaning
from warehouse.errors import PavecastError
from warehouse.files import File, destination, replacing
from warehouse.query import Frames, users_query
from warehouse.quoting import identifier
from warehouse.text import Relation
from warehouse.units import BY_MEASURE, System

Meanings = dict[str, Meaning]

SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
CELL_CHARACTERS = 32_767
_BATCH_ROWS = 122_880
_NOT_IN_PARQUET = r"\bINTERVAL\b|\bUNION\("


def export(name: str, file: File, db: Db = None, *, units: System = "metric", frames: Frames = None) -> Path:
    """Write a table, a view or a user's query. `pavecast.export` describes the options."""
    path = writable(file, db)
    with connect(db) as con:
        known = conversion.relations(con)
        if relation := known.get(name.lower()) or known.get(f"main.{name.lower()}"):
            _write(con, f"from {identifier(*relation)}", [relation], path, units)
        elif re.fullmatch(r"[\w.]*", name):
            alike = [key for key in known if key.endswith(f".{name.lower()}")]
            alike = alike or difflib.get_close_matches(name.lower(), known)
            hint = f"Did you mean {' or '.join(alike)}?" if alike else 'Try `pavecast sql "show all tables"`.'
            raise PavecastError(f"There is no table or view {name}. {hint}")
        else:
            with users_query(con, name, frames=frames):
                if con.extract_statements(name)[-1].type.name not in ("SELECT", "MULTI"):
                    raise PavecastError("The query gives no rows to write. End it with a select.")
                # A query may give an old name to a new quantity, so its columns inherit no descriptions.
                _write(con, name, [], path, units)
    return path


def export_query(query: str, file: File, db: Db = None, *, units: System = "metric") -> Path:
    """As `export`, for one of our own queries. Columns are described as in the views that it reads."""
    path = writable(file, db)
    with connect(db) as con:
        _write(con, query, [(found[3], found[4]) for found in REFERENCE.finditer(query)], path, units)
    return path


def writable(file: File, db: Db = None, inputs: Iterable[File] = ()) -> Path:
    """Refuse a file that an export could not write. Call it before long work that ends in one."""
    if Path(file).suffix.lower() not in _WRITERS:
        raise PavecastError(f"Cannot tell the format of {file}. End its name in {', '.join(_WRITERS)}.")
    if Path(file).suffix.lower() in maps.DRIVERS:
        gis.require(f"Writing {file}")
    return destination(file, db, inputs)


def _write(con: Connection, query: str, reads: list[tuple[str, str]], path: Path, units: System) -> None:
    declared = {k: v for read in reversed(reads) for k, v in conversion.meanings(con, *read, units).items()}
    about = {"units": units, "simulated": str(is_simulated(con)).lower()}
    if not reads:
        about["query"] = query
    elif len(reads) == 1:
        comment = f"""select table_comment from information_schema.tables
            where (table_catalog, table_schema, table_name) = ('{CATALOG}', ?, ?)"""
        about["description"] = con.execute(comment, reads[0]).fetchall()[0][0] or ""
    if any(meaning.unit == BY_MEASURE for meaning in declared.values()):
        listed = "select measure, unit from core.measure where unit != '' order by all"
        with conversion.in_units(con, listed, units):
            about["measure_units"] = ", ".join(f"{name}: {unit}" for name, unit in con.sql(listed).fetchall())
    also_read = maps.QUERIES if path.suffix.lower() in maps.DRIVERS else ""
    with conversion.in_units(con, f"{query}\n{also_read}", units):
        rows = con.sql(query)
        if twice := [name for name, count in Counter(map(str.lower, rows.columns)).items() if count > 1]:
            raise PavecastError(f"The query has two columns named {twice[0]}. Rename one with `as`.")
        columns = {column: declared.get(column, Meaning("")) for column in rows.columns}
        try:
            with replacing(path) as draft:
                _WRITERS[path.suffix.lower()](rows, draft, columns, about)
        except (duckdb.Error, OSError) as error:
            raise PavecastError(f"{path} was not written: {error}") from None


def _csv(rows: Relation, path: Path, columns: Meanings, about: dict[str, str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(text.csv(rows))


def _parquet(rows: Relation, path: Path, columns: Meanings, about: dict[str, str]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    # Arrow cannot write an interval or a union to Parquet.
    values = (
        f"#{place}{'::varchar' if re.search(_NOT_IN_PARQUET, str(kind)) else ''} as {identifier(name)}"
        for place, (name, kind) in enumerate(zip(rows.columns, rows.types, strict=True), 1)
    )
    batches = rows.project(", ".join(values)).to_arrow_reader(_BATCH_ROWS)
    fields = [field.with_metadata(columns[field.name]._asdict()) for field in batches.schema]
    # Field metadata is for Arrow readers. The file's own keys reach every reader, DuckDB among them.
    about = about | {f"column:{name}": meaning.comment() for name, meaning in columns.items()}
    with pq.ParquetWriter(path, pa.schema(fields, metadata=about), compression="zstd") as writer:
        for batch in batches:
            writer.write_batch(batch)


def _xlsx(rows: Relation, path: Path, columns: Meanings, about: dict[str, str]) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import XlsxFileError

    if len(columns) > SHEET_COLUMNS:
        raise PavecastError(
            f"A sheet holds {SHEET_COLUMNS:,} columns, and there are {len(columns):,}. Use .parquet or .csv."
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
    book = Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
    bold = book.add_format({"bold": True})
    styles = {"date": "yyyy-mm-dd", "timestamp": "yyyy-mm-dd hh:mm:ss", "varchar": "@"}
    formats = [book.add_format({"num_format": styles.get(kind.id, "General")}) for kind in cells.types]
    sheet = book.add_worksheet("data")
    sheet.freeze_panes(1, 0)
    for place, (name, kind) in enumerate(zip(rows.columns, rows.types, strict=True)):
        sheet.set_column(place, place, max(len(name) + 2, 19 if kind.id == "timestamp" else 11))
        sheet.write_string(0, place, name, bold)
    for row_no, row in enumerate(text.one_by_one(cells), 1):
        for place, value in enumerate(row):
            if value is not None:
                _write_cell(sheet, row_no, place, value, formats[place])

    legend = book.add_worksheet("columns")
    legend.set_column(0, 0, 32)
    lines = [
        ("column", "unit", "description"),
        *((name, m.unit, m.description) for name, m in columns.items()),
    ]
    for row_no, line in enumerate([*lines, (), *about.items()]):
        for place, value in enumerate(line):
            legend.write_string(row_no, place, value, None if row_no else bold)
    try:
        book.close()
    except XlsxFileError as error:
        raise PavecastError(f"Cannot write the workbook: {error}") from None


def _write_cell(sheet: Any, row_no: int, place: int, value: Any, style: Any) -> None:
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
        sheet.write_number(row_no, place, value)
    elif math.isinf(value):
        sheet.write_string(row_no, place, str(value))


_WRITERS = {".csv": _csv, ".parquet": _parquet, ".xlsx": _xlsx, **dict.fromkeys(maps.DRIVERS, maps.write)}
