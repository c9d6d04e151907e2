"""Writing a table, view or query to Parquet, CSV or xlsx, in pieces."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import duckdb

from warehouse import conversion, gis, maps, text, workbooks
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


def export_query(
    query: str, file: File, db: Db = None, *, units: System = "metric", frames: Frames = None
) -> Path:
    """As `export`, for one of our own queries. Columns are described as in the views that it reads."""
    path = writable(file, db)
    with connect(db) as con:
        for name, frame in (frames or {}).items():
            con.register(name, frame)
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
    with workbooks.workbook(path) as book:
        workbooks.add_rows(book, "data", rows)
        described = [(name, meaning.unit, meaning.description) for name, meaning in columns.items()]
        workbooks.add_legend(book, "columns", [*described, (), *about.items()])


_WRITERS = {".csv": _csv, ".parquet": _parquet, ".xlsx": _xlsx, **dict.fromkeys(maps.DRIVERS, maps.write)}
