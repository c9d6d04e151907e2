"""`sql` and `export`, which bring the outlook up to date if what they read needs it."""

import re
import sys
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

    A pandas frame in one of the caller's variables is a table of that name, unless the warehouse has one.
    With `write` it may change the warehouse, wholly or not at all. With `files` it may read other files.
    With `units="us"` it sees every table and view in US units, so `thickness_mm` is `thickness_in`.
    """
    frames = _callers_frames(query)
    return answering(
        lambda db: queries.sql(query, db, write=write, files=files, units=units, frames=frames),
        db,
        write=write,
    )


def export(name: str, file: File, db: Db = None, *, units: System = "metric") -> Path:
    """Write a table, a view or the rows of a query to a file, in the format that its name ends in.

    A query is read as `sql` reads it. Returns the file's path.
    """
    from warehouse import export as exports

    frames = _callers_frames(name)
    return answering(lambda db: exports.export(name, file, db, units=units, frames=frames), db)


def _callers_frames(query: str) -> "dict[str, pd.DataFrame]":
    """The frames that the query names, among the variables of whoever called `sql` or `export`."""
    if "pandas" not in sys.modules:
        return {}
    import pandas as pd

    caller = sys._getframe(2)
    variables = {**caller.f_globals, **caller.f_locals}
    named = {word: variables.get(word) for word in re.findall(r"\w+", query)}
    return {name: value for name, value in named.items() if isinstance(value, pd.DataFrame)}
