"""Rows as text. CSV and JSON are spelt by DuckDB and come a piece at a time, so any size streams."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any

import duckdb

from warehouse.quoting import identifier, literal

Relation = duckdb.DuckDBPyRelation

_BATCH_ROWS = 20_000


def csv(rows: Relation) -> Iterator[str]:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. Null is an empty field."""
    header = ", ".join(_field(literal(name)) for name in rows.columns)
    [(opening,)] = duckdb.connect().sql(f"select concat_ws(',', {header}) || chr(10)").fetchall()
    fields = [
        f"coalesce(#{place}::varchar, '')" if _is_plain(kind.id) else _field(f"#{place}::varchar")
        for place, kind in enumerate(rows.types, 1)
    ]
    # The header waits for the first rows, so that a query that fails prints nothing.
    for lines in _batches(rows, f"concat_ws(',', {', '.join(fields)})"):
        yield opening + "\n".join(lines) + "\n"
        opening = ""
    yield opening


def json(rows: Relation) -> Iterator[str]:
    """An array of objects, one a line. JSON has no NaN or infinity, so they become null."""
    names: list[str] = []
    for name in rows.columns:
        while name.lower() in map(str.lower, names):
            name += "_1"
        names.append(name)
    members = [
        f"{identifier(name)} := {_finite(f'#{place}', kind)}"
        for place, (name, kind) in enumerate(zip(names, rows.types, strict=True), 1)
    ]
    opening = "[\n"
    for lines in _batches(rows, f"to_json(struct_pack({', '.join(members)}))::varchar"):
        yield opening + ",\n".join(lines)
        opening = ",\n"
    yield "[]\n" if opening == "[\n" else "\n]\n"


def one_by_one(rows: Relation) -> Iterator[tuple[Any, ...]]:
    """The rows, without holding them all in memory. DuckDB 1 and 2 have different methods for it."""
    either: Any = rows
    return either.iter_rows() if hasattr(Relation, "iter_rows") else iter(either.fetchone, None)


def spell_numbers(column: list[Any]) -> list[str]:
    """A column for people to read. Its floats share as many decimals as give a typical one four digits."""
    floats = [value for value in column if isinstance(value, float) and math.isfinite(value)]
    sizes = sorted(abs(value) for value in floats if value) or [1.0]
    decimals = min(max(3 - math.floor(math.log10(sizes[len(sizes) // 2])), 1), 6)
    while decimals and all(round(value, decimals) == round(value, decimals - 1) for value in floats):
        decimals -= 1

    def spell(value: Any) -> str:
        if isinstance(value, float):
            extreme = abs(value) >= 1e15 or 0 < abs(value) < 0.5 * 10**-decimals
            return f"{value:.3g}" if extreme else f"{value:.{decimals}f}"
        return "" if value is None else str(value)

    return [spell(value) for value in column]


def is_number(type_id: str) -> bool:
    return type_id.endswith(("int", "integer")) or type_id in ("float", "double", "decimal")


def _is_plain(type_id: str) -> bool:
    return is_number(type_id) or type_id.startswith(("boolean", "date", "time"))


def _finite(value: str, kind: duckdb.sqltypes.DuckDBPyType) -> str:
    if str(kind) in ("FLOAT[]", "DOUBLE[]"):
        return f"list_transform({value}, lambda item: if(isfinite(item), item, null))"
    return f"if(isfinite({value}), {value}, null)" if kind.id in ("float", "double") else value


def _field(text: str) -> str:
    formula = rf"regexp_matches({text}, '^\s*[=+\-@]') and not regexp_full_match({text}, '[+\-][\d.]*')"
    safe = f"if({formula}, '''' || {text}, {text})"
    quoted = f"""'"' || replace({safe}, '"', '""') || '"'"""
    return rf"""coalesce(if({text} = '' or regexp_matches({text}, '[",;\t\r\n]'), {quoted}, {safe}), '')"""


def _batches(rows: Relation, line: str) -> Iterator[list[str]]:
    try:
        lines = one_by_one(rows.project(line))
        while batch := [text for (text,) in islice(lines, _BATCH_ROWS)]:
            yield batch
    except duckdb.InterruptException:
        # A streamed query that fails in another thread says only that it was interrupted.
        rows.aggregate(f"max({line})").fetchall()
        raise
