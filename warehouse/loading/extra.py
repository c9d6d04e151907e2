"""Tables and columns that `ltpp` does not mirror. They go to `extra` in the units they came in."""

import re
from collections import defaultdict
from dataclasses import replace

import duckdb

from warehouse.attach import CATALOG, Connection
from warehouse.errors import PavecastError
from warehouse.loading import cells, ltpp
from warehouse.loading.feeds import Column, Feed, Field, Target
from warehouse.loading.sheet import Sheet, cell, plain
from warehouse.loading.spelling import Spelling
from warehouse.quoting import identifier, literal

# A number that survives as one: no leading zero, and no more digits than a double holds.
NUMBER = r"[-+]?((0|[1-9]\d{0,14})([.,]\d+)?|\.\d+)([eE][-+]\d+)?"
DATE = r"\d{4}-\d\d-\d\d([ T][\d:.]+)?|\d\d?[-/.]\d\d?[-/.](\d\d|\d{4})( 0?0:00(:00)?)?|\w{3} \w{3} .* GMT.*"
WIDENINGS = (["BIGINT", "DOUBLE"], ["DATE", "TIMESTAMP"])
BITS = {name: 2**n for n, name in enumerate(["BIGINT", "DOUBLE", "DATE", "TIMESTAMP", "VARCHAR"])}


def feeds(con: Connection, mirrored: dict[Sheet, list[Feed]], spellings: dict[Sheet, Spelling]) -> list[Feed]:
    """A feed for all that each sheet has beyond its `mirrored` feeds."""
    groups = defaultdict(list)
    for sheet, taken in mirrored.items():
        used = {position for feed in taken for field in feed.fields.values() for position in field.positions}
        if rest := _rest(sheet, used, spellings[sheet], bool(taken)):
            groups[taken[0].target.table if taken else _name(sheet)].append((sheet, rest, taken[:1]))
    stored = _stored(con)
    found = []
    for name, group in groups.items():
        if len({bool(taken) for _, _, taken in group}) > 1:
            raise PavecastError(
                f"Sheets named like {name} have different key columns. Rename one, or map it."
            )
        target = Target("extra", name, [], {})
        known = stored.get(name.casefold(), {})
        spelt = {plain(column) or column: column for column in known}
        types = defaultdict(list)
        for sheet, rest, taken in group:
            feed = Feed(sheet, target, {})
            for mirror in taken:
                target.key = mirror.target.key
                target.same_by = "key" if mirror.target.same_by == "key" else "agreement"
                target.columns |= {key: mirror.target.columns[key] for key in target.key}
                feed.fields = {key: mirror.fields[key] for key in target.key if key in mirror.fields}
            for position, kind in rest.items():
                label = _label(sheet, position)
                column = spelt.setdefault(plain(label) or label, label)
                column = label if column in feed.fields else column
                types[column].append(kind)
                feed.fields[column] = Field.at(sheet, position, Column(column, "VARCHAR"))
            found.append(feed)
        for column, kinds in types.items():
            target.columns[column] = Column(column, _widest([*kinds, _held(con, name, column, known)]))
        ours = [feed for feed in found if feed.target is target]
        for feed in ours:
            for column in types.keys() & feed.fields.keys():
                feed.fields[column] = replace(
                    feed.fields[column],
                    column=target.columns[column],
                    ltpp=plain(column) in ltpp.WIDTHS,
                    width=ltpp.WIDTHS.get(plain(column), 0),
                    checked=False,
                )
        if not target.key:
            shared = [
                c for c in types if all(c in feed.fields for feed in ours) and (not known or c in known)
            ]
            target.key, target.same_by = shared or list(types), "columns"
    return found


def prepare(con: Connection, target: Target) -> None:
    """Create the table, or give it the columns and wider types that this load brings."""
    table = identifier(CATALOG, "extra", target.table)
    known = _stored(con, target.table).get(target.table.casefold())
    if known is None:
        columns = ", ".join(f"{identifier(c.name)} {c.type}" for c in target.columns.values())
        try:
            con.execute(f"create schema if not exists extra; create table {table} ({columns})")
        except duckdb.CatalogException:
            raise PavecastError(
                f"Your view {target.name} has the name of a delivered table. Rename it."
            ) from None
        describe(con, table)
        return
    for column in target.columns.values():
        name = identifier(column.name)
        if column.name not in known:
            con.execute(f"alter table {table} add column {name} {column.type}")
        elif known[column.name] != column.type:
            value = cells.text(name, known[column.name]) if column.type == "VARCHAR" else name
            con.execute(f"alter table {table} alter {name} type {column.type} using {value}")


def describe(con: Connection, table: str) -> None:
    con.execute(f"comment on table {table} is 'Delivered but not mirrored; in the units it came in'")


def _name(sheet: Sheet) -> str:
    name = ltpp.table_name(sheet)
    # Only LTPP numbers its column groups; anyone else's `lab_1` and `lab_2` are two tables.
    return (
        name
        if ltpp.COLUMN_NAMES & set(sheet.positions) & {*ltpp.SECTION, "MERRA_ID", "VISIT_NO"}
        else plain(sheet.name) or name
    )


def _label(sheet: Sheet, position: int) -> str:
    label = sheet.header[position] or f"column_{position + 1}"
    return f"{label}_" if label.lower() in ("rowid", "#row") else label


def _stored(con: Connection, only: str | None = None) -> dict[str, dict[str, str]]:
    """The column types of each table in `extra`."""
    found = {}
    names = (
        f"select table_name from duckdb_tables() where database_name = '{CATALOG}' and schema_name = 'extra'"
    )
    for (name,) in con.execute(
        names + (f" and lower(table_name) = lower({literal(only)})" if only else "")
    ).fetchall():
        rows = con.sql(f"from {identifier(CATALOG, 'extra', name)}")
        found[name.casefold()] = dict(zip(rows.columns, map(str, rows.types), strict=True))
    return found


def _held(con: Connection, table: str, column: str, known: dict[str, str]) -> str | None:
    """The stored column's type, unless it is text only for want of any value."""
    if known.get(column) != "VARCHAR":
        return known.get(column)
    filled = (
        f"select 1 from {identifier(CATALOG, 'extra', table)} where {identifier(column)} is not null limit 1"
    )
    return "VARCHAR" if con.execute(filled).fetchall() else None


def _widest(kinds: list[str | None]) -> str:
    given = {kind for kind in kinds if kind}
    return next(
        (max(given, key=order.index) for order in WIDENINGS if given and given <= set(order)), "VARCHAR"
    )


def _rest(sheet: Sheet, used: set[int], spelling: Spelling, keyed: bool) -> dict[int, str | None]:
    """The narrowest type that holds every value of each column not `used`, or None where it has no value."""
    kinds = {n: _kind(sheet, n, spelling) for n in range(len(sheet.header)) if n not in used}
    # A data frame's index, saved by accident, would set equal rows apart.
    if keyed and re.fullmatch(r"|Unnamed: 0|__index_level_0__", sheet.header[0]):
        kinds.pop(0, None)
    if not kinds:
        return {}
    [found] = sheet.once(
        f"select {', '.join(f'bit_or({kind})' for kind in kinds.values())} from {sheet.view}"
    )
    types = {
        n: [name for name, bit in BITS.items() if (bits or 0) & bit]
        for n, bits in zip(kinds, found, strict=True)
    }
    return {n: _widest([*names]) if names else None for n, names in types.items() if names or sheet.header[n]}


def _kind(sheet: Sheet, n: int, spelling: Spelling) -> str:
    """SQL for the bit of the narrowest type that holds the cell."""
    raw, given = cell(n), sheet.types[n]
    texts = [text for text in sheet.sample.get(n, ()) if text.lower() not in cells.NO_VALUE]
    cases = ""
    for (narrow, wide), (shape, typed) in zip(
        WIDENINGS, ((NUMBER, cells.is_number), (DATE, cells.is_moment)), strict=True
    ):
        shape = shape if spelling.decimal_commas else shape.replace("[.,]", "[.]")
        spelt = given == "VARCHAR" and all(map(re.compile(shape).fullmatch, texts))
        if plain(sheet.header[n]) in ltpp.WIDTHS or not (spelt or typed(given)):
            continue
        value = spelling.read(Field.at(sheet, n, Column("", wide)), raw)
        fits = f"try_cast({value} as {narrow}) = {value}"
        bit = f"case {fits} when true then {BITS[narrow]} when false then {BITS[wide]}"
        if not spelt:
            return f"{bit} else if({value} is null, 0, {BITS[wide]}) end"
        cases += f" when regexp_full_match(trim({raw}), '{shape}') then {bit} else {BITS['VARCHAR']} end"
    cases += f" when no_value({raw}) then 0" if cases and texts else ""
    return f"case when {raw} is null then 0{cases} else {BITS['VARCHAR']} end"
