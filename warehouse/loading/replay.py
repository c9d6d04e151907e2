"""Loading again, into some records of a table, what earlier loads gave for them."""

from itertools import count

from warehouse.loading import copies as sql
from warehouse.loading import merging
from warehouse.loading.copies import Copies, Copy
from warehouse.loading.feeds import Column, Feed, Field, Target
from warehouse.loading.sheet import Sheet


def load_again(copies: Copies, given: list[Copy], key: list[str], keys: str) -> None:
    """`given` are one load's copies for one table. The table `keys` lists the records, by the columns `key`."""
    con, name, layout = copies.con, given[0].table_name, given[0].layout
    stored = sql.stored_columns(con, name)
    schema, table = name.split(".", 1)
    long = (layout.long[0], layout.long[1]) if layout.long else None
    columns = {column: Column(column, stored[column]) for column in layout.key if column in stored}
    target = Target(schema, table, list(columns), columns, layout.same_by, long, layout.spread)
    feeds = []
    for n, copy in enumerate(given):
        types = types_now(copies, copy, stored) | {column: stored[column] for column in key}
        rows = sql.as_types(con, copies.rows(copy), types)
        con.execute(f"""
            create or replace temp table again_{n} as
            select row_number() over () as "#row", *
            from ({rows}) as a semi join {keys} as b on {sql.matching(key)}""")
        if sql.count(con, f"from again_{n}"):
            columns |= {column: Column(column, kind) for column, kind in types.items()}
            fields = {column: Field(columns[column], "", "", column) for column in types}
            feeds.append(Feed(Sheet(copy.source, [], None, count), target, fields, rows=f"from again_{n}"))
    if feeds:
        merging.Merge(con, feeds).run(None)


def types_now(copies: Copies, copy: Copy, stored: dict[str, str]) -> dict[str, str]:
    """The copy's columns that its table still has, with the types that they have there."""
    layout = copy.layout
    types = stored | (dict.fromkeys(layout.spread, stored[layout.long[1]]) if layout.long else {})
    return {name: types[name] for name in sql.columns(copies.con, copies.rows(copy)) if name in types}
