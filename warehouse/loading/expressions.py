"""The SQL expressions of a mapping: which columns they read, and as what types."""

import re

import duckdb

from warehouse.attach import Connection
from warehouse.loading import cells, extra
from warehouse.loading.blocks import Source
from warehouse.loading.feeds import Column, Derived, Field
from warehouse.loading.mapping import Mapping
from warehouse.loading.sheet import Sheet, cell
from warehouse.quoting import identifier, literal


def columns_read(con: Connection, mapping: Mapping, sql: str) -> list[str]:
    """The columns that an expression names."""
    try:
        duckdb.SQLExpression(sql)
    except duckdb.Error as error:
        mapping.refuse(f"{sql!r} is not one SQL expression", str(error).splitlines()[0])
    [(names,)] = con.execute(f"""
        select list(distinct value ->> '$[0]') from json_tree(json_serialize_sql({literal(f"select {sql}")}))
        where key = 'column_names'""").fetchall()
    return sorted(name for name in names or () if name.lower() != "current_date")


def derive(
    con: Connection, mapping: Mapping, sheet: Sheet, source: Source, when: str = ""
) -> tuple[Derived, str]:
    """Type an expression's inputs. Columns that hold numbers are numbers, unless it only works on text."""
    names = {
        name.lower(): n
        for name in columns_read(con, mapping, source.sql)
        if (n := sheet.find(name)) is not None
    }
    numbers = {n: _number_type(sheet, n) for n in names.values()}
    typings = [
        {n: "DOUBLE" if kind else "VARCHAR" for n, kind in numbers.items()},
        {n: kind or "VARCHAR" for n, kind in numbers.items()},
        dict.fromkeys(numbers, "VARCHAR"),
    ]
    # An id made of text is the same whatever the file; a double would put `.0` into text and dates.
    order = (
        [2, 1]
        if source.column.name.endswith(("_id", "route", "name"))
        else [0, 1, 2]
        if source.column.type == "DOUBLE"
        else [1, 2]
    )
    errors = []
    for types in (typings[n] for n in order):
        types |= {n: "DATE" for n in types if cells.is_moment(sheet.types[n])}
        nulls = "".join(f", null::{types[n]} as {identifier(name)}" for name, n in names.items())
        try:
            # In a `where`, a sum or a window is refused: each row's value must come from that row.
            expression, row = f"({source.sql}\n)", f'select 1 as "#one"{nulls}'
            [kind] = con.sql(f"select {expression} from ({row}) where {expression} is null").types
        except duckdb.Error as error:
            errors.append(str(error).splitlines()[0])
            continue
        words = tuple(token for token in source.missing if isinstance(token, str))
        inputs = tuple(
            Field.at(sheet, n, Column(name, types[n]), missing=words, when=when) for name, n in names.items()
        )
        return Derived(identifier(f"#{source.column.name} {source.sql} {when}"), source.sql, inputs), str(
            kind
        )
    return mapping.refuse(f"{source.sql!r} does not work on {sheet.source}", errors[0])


def _number_type(sheet: Sheet, position: int) -> str | None:
    if sheet.types[position] != "VARCHAR":
        if not cells.is_number(sheet.types[position]):
            return None
        [(whole,)] = sheet.run(f"select bool_and({cell(position)} % 1 = 0) from {sheet.view}")
        return "DOUBLE" if whole is False else "BIGINT"
    texts = [text for text in sheet.sample[position] if text.lower() not in cells.NO_VALUE]
    numbers = [text for text in texts if re.fullmatch(rf"{extra.NUMBER}|[1-9][\d.,\s]+", text)]
    # A stray word among numbers is a bad cell, not a reason to take them all for text.
    if 2 * len(numbers) < len(texts):
        return None
    return "BIGINT" if numbers and all(text.lstrip("-+").isdigit() for text in numbers) else "DOUBLE"
