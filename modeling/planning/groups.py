"""Picking and grouping sections by their attributes, for results.network."""

from collections.abc import Sequence

import duckdb

from warehouse.attach import Connection
from warehouse.conversion import meanings
from warehouse.errors import PavecastError
from warehouse.quoting import identifier, literal
from warehouse.units import System

TABLE = "picked_section"
_SHORT_NAMES = {"class": "functional_class", "site": "site_id"}
# An attribute is a number if all of its values are, and none would lose a leading zero.
_OWN_ATTRIBUTES = r"""
    select attribute, bool_and(regexp_full_match(value, '-?(0|[1-9]\d*)(\.\d+)?')), bool_or(contains(value, '.'))
    from core.attribute group by attribute order by attribute"""


def names(by: str | Sequence[str] | None) -> list[str]:
    """`by` is a name, several with commas between, or a list of those."""
    texts = [by] if isinstance(by, str) else by or []
    given = (name.strip().lower() for text in texts for name in text.split(","))
    return list(dict.fromkeys(_SHORT_NAMES.get(name, name) for name in given))


def columns(con: Connection, units: System) -> dict[str, str]:
    """All that sections can be picked by: each name, and the SQL for it on results.section_attribute."""
    found = {name: identifier(name) for name in meanings(con, "results", "section_attribute", units)}
    del found["attributes"]
    for name, numeric, fractional in con.execute(_OWN_ATTRIBUTES).fetchall():
        kind = ("double" if fractional else "hugeint") if numeric else "varchar"
        found[name] = f"attributes[{literal(name)}]::{kind}"
    return found


def selection(wanted: dict[str, str]) -> str:
    """A query for some of the `columns`."""
    selected = ", ".join(f"{value} as {identifier(name)}" for name, value in wanted.items())
    return f"select {selected} from results.section_attribute"


def script(con: Connection, by: list[str], where: str | None, units: System) -> str:
    """SQL that makes TABLE, with the columns `by` of the sections that meet `where`, and puts it to use."""
    if not by and where is None:
        return ""
    known = columns(con, units)
    if unknown := [name for name in by if name not in known]:
        raise PavecastError(
            f"Sections have no {unknown[0]!r} to group by. Choose from {', '.join(known)}, "
            "or map it under [attribute]."
        )
    try:
        duckdb.SQLExpression("true" if where is None else where)
    except duckdb.Error as error:
        raise PavecastError(f"--where takes one SQL condition, such as \"route = 'I35'\". {error}") from None
    labels = ", ".join(map(identifier, by))
    return f"""
        create temp table {TABLE} as
        select
            section_id,
            {f"dense_rank() over (order by {labels})" if by else "null"}::varchar as group_name,
            {f"struct_pack({labels})" if by else "null"} as labels
        from ({selection(known)})
        where ({where or "true"}\n);
        set variable groups = '{TABLE}';
    """


def labelled(rows: str, by: list[str], order: str) -> str:
    """A query for the `rows`, which have a group_name, with the columns `by` in its place."""
    if not by:
        return f"select * exclude (group_name) from ({rows}) order by {order}"
    return f"""
        select unnest(labels), answer.* exclude (group_name)
        from ({rows}) as answer
        inner join (select distinct group_name, labels from {TABLE}) using (group_name)
        order by group_name::integer, {order}"""
