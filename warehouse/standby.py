"""Keeping the milepoint overlay out of the way of warehouses that have no milepoints.

DuckDB plans a view again wherever it is named, even over empty tables, and the overlay lies under every mart.
So until there are rows by milepoint, its views are stored as stand-ins that have the same columns and no rows.
A stand-in that finds such rows fails, and never answers wrongly.
"""

from warehouse.attach import Connection
from warehouse.quoting import identifier, literal

VIEWS = ("core.route_section", "core.route_overlay")
_ROWS = "select 1 from agency.route_survey union all select 1 from agency.route_section"
_FAILURE = (
    "Rows were added by milepoint. Run any pavecast command on this warehouse to bring its views up to date."
)


def stand_in(con: Connection, view: str) -> str:
    """A query with the columns of the stored view."""
    failure = f"error({literal(_FAILURE)})"
    return f"select {columns_like(con, f'from {view}', failure)} from ({_ROWS}) where {failure}"


def columns_like(con: Connection, query: str, value: str) -> str:
    """A select list with the names and types of the query's columns, each holding `value`."""
    shape = con.sql(query)
    return ", ".join(
        f"{value}::{kind} as {identifier(name)}"
        for name, kind in zip(shape.columns, shape.types, strict=True)
    )


def has_milepoints(con: Connection) -> bool:
    return bool(con.execute(f"{_ROWS} limit 1").fetchall())


def is_standing_in(con: Connection) -> bool:
    stored = "from duckdb_views() where schema_name || '.' || view_name = ? and contains(sql, ?)"
    return bool(con.execute(stored, [VIEWS[0], _FAILURE]).fetchall())
