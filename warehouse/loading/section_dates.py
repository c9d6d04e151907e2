"""Reading a list of sections and dates, such as the one that says what to forecast."""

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
from warehouse.loading.spelling import Spelling
from warehouse.loading.staging import Stage

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = {"section_id": Column("section_id", "VARCHAR"), "date": Column("date", "DATE")}


def read_section_dates(given: "PathLike | pd.DataFrame") -> "pd.DataFrame":
    """A file's or frame's `section_id` and `date` columns, in its order. A bare year is 1 July."""
    with tempfile.TemporaryDirectory() as scratch, duckdb.connect() as con:
        cells.define(con)
        for sheet in files.read([given], Path(scratch), {name.upper() for name in COLUMNS}):
            found = {name: n for name in COLUMNS if (n := sheet.find(name)) is not None}
            if len(found) < len(COLUMNS) or not sheet.open(con):
                continue
            fields = {name: Field.at(sheet, n, COLUMNS[name], bare_years=True) for name, n in found.items()}
            feed = Feed(sheet, Target("", "", [], COLUMNS), fields, required=list(COLUMNS))
            stage = Stage(sheet, [feed], Spelling(sheet))
            stage.fill()
            Rejects(con, keep=False, advice="Correct it, and ask again.").faults(stage)
            return con.sql(f'select section_id, date from ({feed.rows}) order by "#row"').df()
    name = given if isinstance(given, str | os.PathLike) else "The frame"
    raise PavecastError(f"{name} needs rows under a header with the columns section_id and date.")
