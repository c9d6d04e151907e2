"""Storing the views of `sql/` in a warehouse, and commenting every table, view and column."""

import re

import duckdb

from warehouse import definitions, sources, standby
from warehouse.attach import CATALOG, Connection
from warehouse.definitions import Definition, Meaning
from warehouse.errors import PavecastError
from warehouse.quoting import identifier, literal
from warehouse.tables import METADATA

Meanings = dict[str, Meaning]


def rebuild(con: Connection) -> None:
    """Replace our own views, leaving the user's alone. Creating one binds it, so a broken one fails."""
    for (name,) in con.execute("select name from meta.definition").fetchall():
        con.execute(f"drop view if exists {identifier(*name.split('.'))}")
    con.execute("delete from meta.definition")

    known: dict[str, Meanings] = {}
    for name, table in METADATA.tables.items():
        known[name.lower()] = {c.name.lower(): Meaning(c.doc or "", c.info["unit"]) for c in table.columns}
        _comment(con, "table", name, table.info["description"], known[name.lower()])

    views = definitions.views()
    # Binding a view binds all the views beneath it again. So each first stands as an empty view of its columns, and
    # the real ones replace those from the top down.
    for view in views:
        _create_empty(con, view)
    for view in reversed(views):
        _replace(
            con, view.name, standby.stand_in(con, view.name) if view.name in standby.VIEWS else view.query
        )
    query = f"""select schema_name || '.' || table_name, list(column_name) from duckdb_columns()
        where database_name = '{CATALOG}' group by all"""
    columns = dict(con.execute(query).fetchall())
    for view in views:
        # The view's own declarations win, then those of the views it reads, then those of the tables.
        upstream = sorted(view.reads, key=lambda name: name.split(".")[0] not in sources.VIEW_SCHEMAS)
        meanings = {
            k: v for name in reversed(upstream) for k, v in known.get(name, {}).items()
        } | view.columns
        known[view.name] = {name: meanings[name] for name in columns[view.name] if name in meanings}
        _comment(con, "view", view.name, view.description, known[view.name])
    rows = ", ".join(f"({literal(view.name)}, {literal(sources.fingerprint())})" for view in views)
    con.execute(f"insert into meta.definition values {rows}")
    if standby.has_milepoints(con):
        start_overlay(con)


def start_overlay(con: Connection) -> None:
    """Put the views of the milepoint overlay in the place of their stand-ins, keeping their comments."""
    for view in definitions.views():
        if view.name in standby.VIEWS:
            query = (
                "select column_name, comment from duckdb_columns() where schema_name || '.' || table_name = ?"
            )
            comments = con.execute(query, [view.name]).fetchall()
            _replace(con, view.name, view.query)
            meanings = {name: Meaning.from_comment(comment) for name, comment in comments}
            _comment(con, "view", view.name, view.description, meanings)


def _replace(con: Connection, name: str, query: str) -> None:
    con.execute(
        f"create or replace view {name} as\n{definitions.REFERENCE.sub(_under_any_file_name, query)}\n"
    )


def _create_empty(con: Connection, view: Definition) -> None:
    query = definitions.REFERENCE.sub(_under_any_file_name, view.query)
    columns = standby.columns_like(con, query, "null")
    try:
        con.execute(f"create view {view.name} as select {columns} limit 0")
    except duckdb.CatalogException as error:
        if "already exists" not in str(error):
            raise
        raise PavecastError(
            f"Your own {view.name} has the name of a view that pavecast needs. Rename yours in a SQL client."
        ) from None


def _under_any_file_name(reference: re.Match[str]) -> str:
    """In a file called ltpp.duckdb, DuckDB finds `ltpp.x` ambiguous and wants `ltpp.ltpp.x`."""
    keyword, space, schema, name = reference.groups()
    usual = f"{schema}.{name}"
    choice = f"case lower(current_database()) when '{schema}' then '{schema}.{usual}' else '{usual}' end"
    return f"{keyword}{space}query_table({choice})"


def _comment(con: Connection, kind: str, name: str, description: str, meanings: Meanings) -> None:
    statements = [f"comment on {kind} {name} is {literal(description)}"]
    statements += [
        f"comment on column {name}.{identifier(column)} is {literal(meaning.comment())}"
        for column, meaning in meanings.items()
    ]
    con.execute(";".join(statements))
