"""Showing tables and views in US units, going by the unit in each column's comment."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

from warehouse.attach import CATALOG, Connection
from warehouse.definitions import Meaning
from warehouse.errors import PavecastError
from warehouse.quoting import identifier, literal
from warehouse.units import (
    BY_MEASURE,
    BY_MEASURE_SQUARED,
    US_UNITS,
    System,
    UsUnit,
    check_units,
    us_column_name,
)

log = logging.getLogger("pavecast")

# The power of the target's unit that a score carries. Scores such as r2 and coverage carry none.
_SCORE_POWER = """case
    when regexp_matches(metric, '(^|_)(skill|ratio|relative|percent|share|gain|p)(_|$)') then 0
    when regexp_matches(metric, '(^|_)mse(_|$)') then 2
    when regexp_matches(metric, '(^|_)(mae|rmse|bias|width|winkler|crps|pinball)(_|$)') then 1
    else 0 end"""
# Columns that carry the unit of their row's target or feature only in some rows, or to some power.
_BY_ROW: dict[tuple[str, str], tuple[str, str | None]] = {
    **{("results.metric", column): ("target", _SCORE_POWER) for column in ("value", "lower", "upper")},
    ("results.trial", "score"): ("target", "2"),
    ("results.importance", "value"): ("target", "(method in ('shap', 'permutation'))::int"),
    ("results.imbalance_coefficient", "estimate"): ("target", "(term in ('start', 'end'))::int"),
    **{
        ("results.roughness_performance", column): ("target", _SCORE_POWER)
        for column in ("sites", "sites_lower", "sites_upper", "random_rows", "paper")
    },
    **{
        (f"results.{view}", side + column): ("feature", "1" if column == "std" else None)
        for view, side in (
            ("roughness_input", ""),
            ("roughness_input", "paper_"),
            ("published_roughness_input", ""),
        )
        for column in ("minimum", "maximum", "mean", "std")
    },
}
# Columns in the unit of their row's target for one unit of its feature.
_PER_FEATURE = {
    ("results.roughness_width", column) for column in ("coefficient", "standard_error", "paper_coefficient")
}
# While a query reads in US units, the file itself goes by this name. At other times its twin goes by the second.
_METRIC, _US = "metric", "us_units"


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


def unit_of(con: Connection, quantity: str, units: System) -> UsUnit:
    """How a measure, target or feature is shown in `units`."""
    stored = quantity_units(con).get(quantity, "")
    return US_UNITS[stored] if units == "us" and stored in US_UNITS else UsUnit(stored, 1.0)


@contextmanager
def in_units(con: Connection, query: str, units: System) -> Iterator[None]:
    """Within the block, the tables and views that the query names are in `units`.

    Converting what a query reads, and not what it returns, keeps its sums, aliases and filters right. The query is
    never rewritten. A catalog of converting views takes the warehouse's place, so DuckDB's own parser finds them
    under any spelling, and a table without such a twin is an error, never a metric answer.
    """
    if units == "metric":
        yield
        return
    check_units(units)
    quantities = quantity_units(con)
    twins = {
        (schema, name): _converted(con, schema, name, quantities)
        for schema, name in relations(con).values()
        if _mentions(query, name) and (schema == "main" or _mentions(query, schema))
    }
    con.execute(f"attach if not exists ':memory:' as {_US}")
    _swap(con, aside=_METRIC, instead=_US)
    try:
        for (schema, name), select in twins.items():
            con.execute(f"create schema if not exists {identifier(schema)}")
            con.execute(f"create view if not exists {identifier(CATALOG, schema, name)} as {select}")
        # Users' own macros stay within reach.
        con.execute(f"set search_path = '{CATALOG}.main,{_METRIC}.main'")
        yield
    finally:
        _swap(con, aside=_US, instead=_METRIC)


def _swap(con: Connection, *, aside: str, instead: str) -> None:
    con.execute(f"""
        use memory;
        alter database {CATALOG} set alias to {aside};
        alter database {instead} set alias to {CATALOG};
        use {CATALOG}""")


def _mentions(query: str, name: str) -> bool:
    """A false alarm costs only the time to make a twin."""
    spelt = re.escape(name.replace('"', '""'))
    return bool(re.search(rf"(?<!\w){spelt}(?!\w)", query, re.IGNORECASE))


def _converted(con: Connection, schema: str, name: str, quantities: dict[str, str]) -> str:
    source = identifier(_METRIC, schema, name)
    columns = meanings(con, schema, name)
    lists = con.execute(
        "select column_name from duckdb_columns() "
        "where (database_name, schema_name, table_name) = (?, ?, ?) and ends_with(data_type, '[]')",
        [CATALOG, schema, name],
    ).fetchall()
    measure = next(
        (column for column in ("measure", "target", "governing_measure") if column in columns), None
    )
    if schema == "main":
        log.warning("%s is your own, so its values are not converted.", name)
        return f"from {source}"
    if name == "finding" or not any(m.description for m in columns.values()):
        log.warning("%s.%s declares no units, so its values are not converted.", schema, name)

    def by_row(value: str, naming: str | None, power: str | None = None) -> str:
        if naming is None:
            raise PavecastError(f"{schema}.{name} does not name each row's measure. Use metric units.")
        twins = {key: US_UNITS[unit] for key, unit in quantities.items() if unit in US_UNITS}
        cases = [f"when {literal(key)} then {_scaled(value, us, power)}" for key, us in twins.items()]
        if naming == "feature" and measure:
            readings = ", ".join(literal(key) for key, unit in quantities.items() if unit == BY_MEASURE)
            return (
                f"case when feature in ({readings or 'null'}) then {by_row(value, measure, power)} "
                f"else case feature {' '.join(cases)} else {value} end end"
            )
        return f"case {naming} {' '.join(cases)} else {value} end"

    def in_unit(value: str, unit: str) -> str:
        return by_row(value, measure) if unit == BY_MEASURE else _scaled(value, US_UNITS[unit])

    def convert(column: str, unit: str) -> str:
        value = identifier(column)
        if rule := _BY_ROW.get((f"{schema}.{name}", column)):
            return by_row(value, *rule)
        if (f"{schema}.{name}", column) in _PER_FEATURE:
            return f"{by_row(value, 'feature', '-1')} * {by_row('1', 'target', '1')}"
        if unit == BY_MEASURE_SQUARED:
            return by_row(value, measure, "2")
        if unit in US_UNITS or unit == BY_MEASURE:
            if (column,) in lists:
                return f"list_transform({value}, lambda item: {in_unit('item', unit)})"
            return in_unit(value, unit)
        if column == "feature_value" and "feature" in columns:
            return by_row(value, "feature")
        if column == "feature" and "unit" in columns:
            # Beside a unit, the name of a feature must not end in another.
            renamed = {key: us_column_name(key, stored) for key, stored in quantities.items()}
            cases = (f"when {literal(key)} then {literal(us)}" for key, us in renamed.items() if key != us)
            return f"case feature {' '.join(cases)} else feature end"
        if column == "unit" and measure:
            names = " ".join(f"when {literal(key)} then {literal(us.name)}" for key, us in US_UNITS.items())
            return f"case unit {names} else unit end"
        return value

    selected = (
        f"{convert(column, unit)} as {identifier(us_column_name(column, unit))}"
        for column, (_, unit) in columns.items()
    )
    return f"select {', '.join(selected)} from {source}"


def _scaled(value: str, us: UsUnit, power: str | None = None) -> str:
    """With a `power` the value is a difference or made of them, so degrees convert with no offset."""
    factor = f"'{us.factor!r}'::double"
    if power:
        return f"{value} * pow({factor}, {power})"
    return f"{value} * {factor} + {us.offset}" if us.offset else f"{value} * {factor}"
