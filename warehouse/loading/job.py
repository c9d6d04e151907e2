"""A load from start to finish."""

import logging
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from warehouse.attach import Connection
from warehouse.database import Db, connect, locate
from warehouse.errors import PavecastError
from warehouse.loading import cells, extra, files, ledger, ltpp, merging, spelling, unit_systems
from warehouse.loading.cells import DateOrder, Decimal
from warehouse.loading.feeds import Feed
from warehouse.loading.files import PathLike
from warehouse.loading.rejects import Rejects
from warehouse.loading.sheet import Sheet
from warehouse.loading.staging import Stage
from warehouse.units import System

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("pavecast")

# What does not fit spills to disk beside the warehouse.
MEMORY_LIMIT = "2500MB"


def load(
    *paths: PathLike,
    db: Db = None,
    units: System | None = None,
    mapping: PathLike | None = None,
    skip_bad: bool = False,
    dates: DateOrder | None = None,
    decimal: Decimal | None = None,
) -> "pd.DataFrame":
    import pandas as pd

    path = locate(db)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f"{path.name}.loading-", dir=path.parent) as folder:
        sheets = files.read(paths, Path(folder).absolute(), ltpp.COLUMN_NAMES)
        into = path if path.exists() else Path(folder) / "new.duckdb"
        with connect(into, write=True, create=True, files=True) as con:
            con.execute(f"set memory_limit = '{MEMORY_LIMIT}'; {cells.MACROS}; {merging.MACROS}")
            simulated = ledger.refuse_mixing(con, sheets)
            for n, sheet in enumerate(sheets):
                sheet.open(con, n)
            spellings = spelling.settle(sheets, decimal, dates)
            targets = ltpp.targets()
            mirrored = {sheet: ltpp.feeds(sheet, targets) for sheet in sheets}
            feeds = [feed for found in mirrored.values() for feed in found]
            unit_systems.settle(feeds, spellings, units)
            feeds += extra.feeds(con, mirrored, spellings)
            rejects = Rejects(con, skip_bad)
            for sheet in sheets:
                if ours := [feed for feed in feeds if feed.sheet is sheet]:
                    stage = Stage(sheet, ours, spellings[sheet])
                    stage.fill()
                    if stage.faults:
                        rejects.faults(stage)
            ltpp.complete_keys(con, feeds)
            con.begin()
            for target in dict.fromkeys(feed.target for feed in feeds):
                if target.schema == "extra":
                    extra.prepare(con, target)
                merging.Merge(con, [feed for feed in feeds if feed.target is target]).run(rejects)
            if ledger.is_news(con, feeds):
                ledger.record(con, feeds, simulated)
                con.commit()
        if into != path:
            into.rename(path)
    return pd.DataFrame(ledger.summary(feeds))
