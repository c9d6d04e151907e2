"""Reading no more rows than a study's budget allows."""

import logging

import pandas as pd

from warehouse.attach import Connection
from warehouse.errors import PavecastError
from warehouse.quoting import literal

log = logging.getLogger("pavecast")


def sample(con: Connection, query: str, most: int, seed: int) -> pd.DataFrame:
    """Rows of a query that has section_id and target_date, in an order that depends only on their values.

    Rows are drawn, not sites, so that a small sample still has many sites to hold out.
    """
    if most < 1:
        raise PavecastError("A study needs rows. Raise max_rows.")
    order = f"hash(concat(section_id, target_date, {literal(str(seed))})), section_id, target_date"
    rows = con.sql(f"from ({query}) order by {order} limit {int(most) + 1}").df()
    if len(rows) > most:
        log.info("Using a random sample of %d rows. --max-rows raises it.", most)
    return rows[:most].sort_values(["section_id", "target_date"], ignore_index=True)
