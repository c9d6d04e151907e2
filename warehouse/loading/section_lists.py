"""Reading the short lists that a question comes with: sections and dates, or sections and their work."""

import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from warehouse.errors import PavecastError
from warehouse.loading import cells, files
from warehouse.loading.feeds import Column, Feed, Field, Target
from warehouse.loading.files import PathLike
from warehouse.loading.rejects import Rejects
from warehouse.loading.sheet import Sheet
from warehouse.loading.spelling import Spelling
from warehouse.loading.staging import Stage

if TYPE_CHECKING:
    import pandas as pd


def read_section_dates(given: "PathLike | pd.DataFrame") -> "pd.DataFrame":
    """A file's or frame's `section_id` and `date` columns, in its order. A bare year is 1 July."""
    return _read(given, {"section_id": "VARCHAR", "date": "DATE"}, may_be_empty=False)


def read_work(given: "PathLike | pd.DataFrame") -> "pd.DataFrame":
    """Likewise `section_id`, `year` and `treatment`. A plan may have no rows."""
    return _read(
        given, {"section_id": "VARCHAR", "year": "INTEGER", "treatment": "VARCHAR"}, may_be_empty=True
    )


def _read(given: "PathLike | pd.DataFrame", types: dict[str, str], *, may_be_empty: bool) -> "pd.DataFrame":
    """The rows of every sheet that has these columns."""
    import pandas as pd

    columns = {name: Column(name, kind) for name, kind in types.items()}
    parts = []
    with tempfile.TemporaryDirectory() as scratch:
        for sheet in files.read([given], Path(scratch), {name.upper() for name in columns}):
            found = {name: n for name in columns if (n := sheet.find(name)) is not None}
            if len(found) == len(columns):
                parts.append(_rows(sheet, found, columns))
    filled = [rows for rows in parts if len(rows)]
    if filled or (parts and may_be_empty):
        return pd.concat(filled or parts, ignore_index=True)
    name = given if isinstance(given, str | os.PathLike) else "The frame"
    *others, last = columns
    raise PavecastError(f"{name} needs rows under a header with the columns {', '.join(others)} and {last}.")


def _rows(sheet: Sheet, positions: dict[str, int], columns: dict[str, Column]) -> "pd.DataFrame":
    with duckdb.connect() as con:
        cells.define(con)
        if not sheet.open(con):
            nothing = ", ".join(f"null::{column.type} as {name}" for name, column in columns.items())
            return con.sql(f"select {nothing} limit 0").df()
        fields = {name: Field.at(sheet, n, columns[name], bare_years=True) for name, n in positions.items()}
        feed = Feed(sheet, Target("", "", [], columns), fields, required=list(columns))
        stage = Stage(sheet, [feed], Spelling(sheet))
        stage.fill()
        Rejects(con, keep=False, advice="Correct it, and ask again.").faults(stage)
        return con.sql(f'select {", ".join(columns)} from ({feed.rows}) order by "#row"').df()
