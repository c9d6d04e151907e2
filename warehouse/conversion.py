"""Showing tables and views in US units, going by the unit in each column's comment."""

import logging
import re

from warehouse.attach import CATALOG, Connection
from warehouse.definitions import Meaning
from warehouse.errors import PavecastError
from warehouse.quoting import identifier, literal
from warehouse.units import BY_MEASURE, US_UNITS, System, UsUnit, us_column_name

log = logging.getLogger("pavecast")

# The power of the target's unit that a score carries. Scores such as r2 and coverage carry none.
_SCORE_POWER = """case
    when regexp_matches(metric, '(^|_)(skill|ratio|relative|percent|share|gain|p)(_|$)') then 0
    when regexp_matches(metric, '(^|_)mse(_|$)') then 2
    when regexp_matches(metric, '(^|_)(mae|rmse|bias|width|winkler|crps|pinball)(_|$)') then 1
    else 0 end"""
# Columns that carry the unit of their row's target only in some rows, or to some power.
_BY_ROW = {
    **{("results.metric", column): ("target", _SCORE_POWER) for column in ("value", "lower", "upper")},
    ("results.trial", "score"): ("target", "2"),
    ("results.importance", "value"): ("target", "(method in ('shap', 'permutation'))::int"),
}
_NAME = r'"(?:[^"]|"")+"|\w+'
_RELATION = re.compile(
    rf"'(?:[^']|'')*'|--[^\n]*|/\*.*?\*/|(?:{CATALOG}\.)?({_NAME})(?:\s*\.\s*({_NAME}))?", re.DOTALL
)


def relations(con: Connection) -> dict[str, tuple[str, str]]:
    """The schema and name of every table and view, under its lower-case `schema.name`."""
    query = (
        f"select table_schema, table_name from information_schema.tables where table_catalog = '{CATALOG}'"
    )
    return {f"{schema}.{name}".lower(): (schema, name) for schema, name in con.execute(query).fetchall()}


def meanings(con: Connection, schema: str, name: str, units: System = "metric") -> dict[str, Meaning]:
    """The columns of a table or view, named and described as they are in `units`."""
    query = f"""select column_name, comment from duckdb_columns()
        where (database_name, schema_name, table_name) = ('{CATALOG}', {literal(schema)}, {literal(name)})
        order by column_index"""
    found = {column: Meaning.from_comment(comment) for column, comment in con.execute(query).fetchall()}
    if units == "metric":
        return found
    return {
        us_column_name(column, unit): Meaning(text, US_UNITS[unit].name if unit in US_UNITS else unit)
        for column, (text, unit) in found.items()
    }


def quantity_units(con: Connection) -> dict[str, str]:
    """The metric unit of whatever a row can name as its measure, target or feature."""
    query = f"""select column_name, comment from duckdb_columns()
        where database_name = '{CATALOG}' and schema_name = 'mart'"""
    columns = {name: Meaning.from_comment(comment).unit for name, comment in con.execute(query).fetchall()}
    measures = con.execute("select measure, coalesce(unit, '') from core.measure").fetchall()
    return columns | dict(measures)


def in_units(con: Connection, query: str, units: System) -> str:
    """The query, reading tables and views that are in `units`.

    Converting what a query reads, and not what it returns, keeps its sums, aliases and filters right.
    """
    if units == "metric":
        return query
    if units != "us":
        raise PavecastError(f"Unknown units {units!r}. Choose metric or us.")
    known, quantities = relations(con), quantity_units(con)

    def twin(found: re.Match[str]) -> str:
        key = ".".join(part.strip('"').replace('""', '"') for part in found.groups() if part).lower()
        if key not in known:
            return found[0]
        schema, name = known[key]
        home = identifier("memory", f"us_{schema}")
        select = _converted(con, schema, name, quantities)
        con.execute(f"create schema if not exists {home}")
        con.execute(f"create or replace view {home}.{identifier(name)} as {select}")
        return f"{home}.{identifier(name)}"

    rewritten = _RELATION.sub(twin, query)
    for schema, name in known.values():
        if schema == "main" and re.search(rf"\b{re.escape(name)}\b", rewritten, re.IGNORECASE):
            log.warning("%s is your own, so its values are not converted.", name)
    return rewritten


def _converted(con: Connection, schema: str, name: str, quantities: dict[str, str]) -> str:
    source = identifier(CATALOG, schema, name)
    columns = meanings(con, schema, name)
    types = dict(zip(columns, con.sql(f"from {source}").types, strict=True))
    measure = next((column for column in ("measure", "target") if column in columns), None)
    if schema != "main" and (name == "finding" or not any(m.description for m in columns.values())):
        log.warning("%s.%s declares no units, so its values are not converted.", schema, name)

    def by_row(value: str, naming: str | None, power: str = "1") -> str:
        if naming is None:
            raise PavecastError(f"{schema}.{name} does not name each row's measure. Use metric units.")
        twins = {key: US_UNITS[unit] for key, unit in quantities.items() if unit in US_UNITS}
        cases = [f"when {literal(key)} then {_scaled(value, us, power)}" for key, us in twins.items()]
        if naming == "feature" and measure:
            readings = ", ".join(literal(key) for key, unit in quantities.items() if unit == BY_MEASURE)
            return (
                f"case when feature in ({readings or 'null'}) then {by_row(value, measure)} "
                f"else case feature {' '.join(cases)} else {value} end end"
            )
        return f"case {naming} {' '.join(cases)} else {value} end"

    def in_unit(value: str, unit: str) -> str:
        return by_row(value, measure) if unit == BY_MEASURE else _scaled(value, US_UNITS[unit])

    def convert(column: str, unit: str) -> str:
        value = identifier(column)
        if rule := _BY_ROW.get((f"{schema}.{name}", column)):
            return by_row(value, *rule)
        if unit in US_UNITS or unit == BY_MEASURE:
            if types[column].id == "list":
                return f"list_transform({value}, lambda item: {in_unit('item', unit)})"
            return in_unit(value, unit)
        if column == "feature_value" and "feature" in columns:
            return by_row(value, "feature")
        if column == "unit" and measure:
            names = " ".join(f"when {literal(key)} then {literal(us.name)}" for key, us in US_UNITS.items())
            return f"case unit {names} else unit end"
        return value

    selected = (
        f"{convert(column, unit)} as {identifier(us_column_name(column, unit))}"
        for column, (_, unit) in columns.items()
    )
    return f"select {', '.join(selected)} from {source}"


def _scaled(value: str, us: UsUnit, power: str = "1") -> str:
    factor = f"'{us.factor!r}'::double"
    if power != "1":
        return f"{value} * pow({factor}, {power})"
    return f"{value} * {factor} + {us.offset}" if us.offset else f"{value} * {factor}"
