"""Running a user's SQL, which can change nothing unless asked to."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TypeAlias

import duckdb

from warehouse.attach import Connection, checkpoint
from warehouse.conversion import in_units, relations
from warehouse.copying import refuse_harmful_copies, writes_a_file
from warehouse.database import Db, connect, locate
from warehouse.errors import PavecastError
from warehouse.text import Relation
from warehouse.units import System

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

# Frames that a query can read as tables, by name.
Frames: TypeAlias = "Mapping[str, pd.DataFrame | pa.Table] | None"

_EXPLAIN = re.compile(r"\s*explain\s+(analy[sz]e\s+|\((analy[sz]e|format)[\w\s,]*\))?", re.IGNORECASE)
_VARIABLE = re.compile(r"(\s|--.*\n)*(re)?set\s+variable\s", re.IGNORECASE)
# A PIVOT creates a temporary type, which DuckDB 1 shows as CREATE and 2 as MULTI. Neither can create anything
# lasting in a read-only file.
_READING = ("SELECT", "CREATE", "MULTI")
_READ_ONLY = (
    "Queries are read-only. Add --write to change the warehouse, or use `pavecast export` for a file."
)


def sql(
    query: str,
    db: Db = None,
    *,
    write: bool = False,
    files: bool = False,
    units: System = "metric",
    frames: Frames = None,
) -> "pd.DataFrame":
    """The rows of the last statement. `pavecast.sql` describes the options."""
    import pandas as pd

    with result(query, db, write=write, files=files, units=units, frames=frames) as rows:
        return pd.DataFrame() if rows is None else rows.df()


@contextmanager
def result(
    query: str,
    db: Db = None,
    *,
    write: bool = False,
    files: bool = False,
    units: System = "metric",
    frames: Frames = None,
) -> Iterator[Relation | None]:
    """As `sql`, for reading the rows in pieces. A statement that returns none gives None."""
    if write and units != "metric":
        raise PavecastError("The warehouse is stored in metric units. Leave out --units when writing.")
    if write:
        with suppress(duckdb.ParserException):
            refuse_harmful_copies(query, db)
    with connect(db, write=write, files=files or write) as con, users_query(con, query, write, frames):
        if write:
            con.begin()
        with in_units(con, query, units):
            yield con.sql(query)
        if write:
            con.commit()
            checkpoint(con, locate(db))


@contextmanager
def users_query(con: Connection, query: str, write: bool = False, frames: Frames = None) -> Iterator[None]:
    """Get ready for a user's query, and turn what goes wrong with it in the block into a plain message."""
    try:
        if not write:
            _refuse_changes(con, query)
        # DuckDB would otherwise look for an unknown table among pavecast's own variables.
        con.execute("set python_enable_replacements = false")
        for name, frame in (frames or {}).items():
            if f"main.{name.lower()}" not in relations(con):
                con.register(name, frame)
        yield
    except duckdb.PermissionException as error:
        raise PavecastError(
            f"{error}\nTo let a query read other files, use `pavecast sql --files`."
        ) from None
    except duckdb.Error as error:
        raise PavecastError(_READ_ONLY if "read-only mode" in str(error) else str(error)) from None


def _refuse_changes(con: Connection, query: str) -> None:
    """A read-only database still lets COPY write over its own file, so only reading statements pass."""
    statements = con.extract_statements(query)
    if not statements:
        raise PavecastError('The query is empty. Try "show all tables".')
    for statement in statements:
        explained = _EXPLAIN.match(statement.query)
        if statement.type.name == "EXPLAIN" and explained:
            _refuse_changes(con, statement.query[explained.end() :])
        elif writes_a_file(statement.query) or not (
            statement.type.name in _READING or _VARIABLE.match(statement.query)
        ):
            raise PavecastError(_READ_ONLY)
