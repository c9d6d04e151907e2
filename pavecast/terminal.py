"""Printing rows: a table for people, CSV or JSON for programs."""

import logging
import math
import re
import shutil
import sys
from typing import TYPE_CHECKING, Any

import duckdb

from warehouse import text
from warehouse.database import Db
from warehouse.query import Frames, result
from warehouse.text import Relation
from warehouse.units import System

if TYPE_CHECKING:
    import pandas as pd

    from modeling.runs import Outcome

log = logging.getLogger("pavecast")

TABLE_ROWS = 1000
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def show(rows: "pd.DataFrame | Relation | None", format: str = "table") -> None:
    """Print a frame, or the result of `con.sql(...)`, to stdout."""
    if rows is None or not len(rows.columns):
        return
    if not isinstance(rows, Relation):
        rows = _relation(rows)
    sys.stdout.writelines({"table": _table, "csv": text.csv, "json": text.json}[format](rows))
    sys.stdout.flush()


def show_tables(outcome: "Outcome", format: str) -> None:
    """People get every table under its title. CSV and JSON hold one table, so programs get the first."""
    if format != "table":
        show(next(iter(outcome.tables.values()), None), format)
        return
    for title, table in outcome.tables.items():
        print(f"\n{title}{' (simulated data)' if outcome.simulated else ''}\n")
        show(table)


def deliver(
    query: str,
    db: Db = None,
    *,
    out: str | None = None,
    format: str = "table",
    units: System = "metric",
    frames: Frames = None,
) -> None:
    """Write a query's rows to the file `out`, or print them."""
    if out:
        from warehouse.export import export_query

        export_query(query, out, db, units=units, frames=frames)
        log.info("Wrote %s", out)
    else:
        with result(query, db, units=units, frames=frames) as rows:
            show(rows, format)


def _relation(frame: "pd.DataFrame") -> Relation:
    frame = frame.reset_index(drop=not any(frame.index.names)).rename(columns=str)
    # pandas has no type for a date, and turns one into a midnight.
    for name, moments in frame.select_dtypes("datetime").items():
        if moments.equals(moments.dt.normalize()):
            frame[name] = moments.dt.strftime("%Y-%m-%d")
    return duckdb.from_df(frame)


def _table(rows: Relation) -> list[str]:
    from tabulate import tabulate

    numeric = [text.is_number(kind.id) for kind in rows.types]
    values = ", ".join(f"#{n}" if number else f"#{n}::varchar" for n, number in enumerate(numeric, 1))
    found = rows.project(values).limit(TABLE_ROWS + 1).fetchall()
    if len(found) > TABLE_ROWS:
        log.warning("Only the first %d rows are shown. For all of them, add --format csv.", TABLE_ROWS)
    columns = [_cells([row[place] for row in found[:TABLE_ROWS]]) for place in range(len(numeric))]
    headers = _cells(rows.columns)

    # Columns that do not fit on a terminal continue in a block below.
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else math.inf
    blocks: list[list[int]] = []
    used = math.inf
    for place, cells in enumerate(columns):
        width = max(map(len, [f"{headers[place]}  ", *"\n".join(cells).splitlines()])) + 2
        if not blocks or used + width > room + 2:
            blocks.append([])
            used = 0
        blocks[-1].append(place)
        used += width
    tables = [
        tabulate(
            list(zip(*(columns[place] for place in block), strict=True)),
            [headers[place] for place in block],
            disable_numparse=True,
            preserve_whitespace=True,
            colalign=["right" if numeric[place] else "left" for place in block] if found else None,
        )
        for block in blocks
    ]
    return ["\n\n".join(tables), "\n"]


def _cells(values: list[Any]) -> list[str]:
    """Control characters are spelt out, so that text in the data cannot steer the terminal."""
    return [_CONTROL.sub(lambda found: repr(found[0])[1:-1], cell) for cell in text.spell_numbers(values)]
