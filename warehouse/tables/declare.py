"""The vocabulary for declaring tables.

A column's `doc` is its description. Its `info` holds its unit and the bounds outside which a value
cannot be true. A table's `info` holds its key and the other names under which it is delivered.
"""

from typing import Any

import sqlalchemy as sa

METADATA = sa.MetaData()

Column = sa.Column[Any]
Bounds = tuple[float | None, float | None]
UNBOUNDED: Bounds = (None, None)
NOT_NEGATIVE: Bounds = (0, None)
PERCENT: Bounds = (0, 100)


def column(name: str, kind: Any, description: str, unit: str = "", bounds: Bounds = UNBOUNDED) -> Column:
    return sa.Column(name, kind, doc=description, info={"unit": unit, "bounds": bounds}, autoincrement=False)


def number(name: str, description: str, unit: str = "", bounds: Bounds = UNBOUNDED) -> Column:
    return column(name, sa.Double, description, unit, bounds)


def amount(name: str, description: str, unit: str = "") -> Column:
    return number(name, description, unit, NOT_NEGATIVE)


def integer(name: str, description: str, unit: str = "", bounds: Bounds = UNBOUNDED) -> Column:
    return column(name, sa.Integer, description, unit, bounds)


def count(name: str, description: str) -> Column:
    return column(name, sa.BigInteger, description, bounds=NOT_NEGATIVE)


def text(name: str, description: str) -> Column:
    return column(name, sa.String, description)


def day(name: str, description: str) -> Column:
    return column(name, sa.Date, description)


def moment(name: str, description: str) -> Column:
    return column(name, sa.DateTime, description)


def flag(name: str, description: str) -> Column:
    return column(name, sa.Boolean, description)


def table(
    name: str,
    description: str,
    key: list[Column],
    values: list[Column],
    *,
    aliases: tuple[str, ...] = (),
    indexed: bool = True,
) -> sa.Table:
    """Declare `schema.table`.

    DuckDB keeps a primary key's index in memory, so a table that grows to tens of millions of rows is
    not `indexed`: its one writer keeps the key unique.
    """
    schema, bare = name.split(".")
    names = tuple(part.name for part in key)
    constraints = [sa.PrimaryKeyConstraint(*names)] if key and indexed else []
    info = {"key": names, "aliases": aliases, "description": description}
    return sa.Table(bare, METADATA, *key, *values, *constraints, schema=schema, info=info)
