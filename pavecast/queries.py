"""`sql` and `export`, which bring the outlook up to date if what they read needs it."""

from pathlib import Path
from typing import TYPE_CHECKING

from modeling.planning.freshness import answering
from warehouse import query as queries
from warehouse.database import Db
from warehouse.files import File
from warehouse.units import System

if TYPE_CHECKING:
    import pandas as pd


def sql(
    query: str, db: Db = None, *, write: bool = False, files: bool = False, units: System = "metric"
) -> "pd.DataFrame":
    """Run SQL and return the rows of its last statement.

    With `write` it may change the warehouse, wholly or not at all. With `files` it may read other files.
    With `units="us"` it sees every table and view in US units, so `thickness_mm` is `thickness_in`.
    """
    return answering(
        lambda db: queries.sql(query, db, write=write, files=files, units=units), db, write=write
    )


def export(name: str, file: File, db: Db = None, *, units: System = "metric") -> Path:
    """Write the table or view `name` to a file, in the format that its name ends in, and return its path."""
    from warehouse import export as exports

    return answering(lambda db: exports.export(name, file, db, units=units), db)
