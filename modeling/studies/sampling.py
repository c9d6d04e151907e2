"""Reading no more rows than a study's budget allows."""

import logging

import numpy as np
import pandas as pd

from warehouse.attach import Connection
from warehouse.errors import PavecastError
from warehouse.quoting import literal

log = logging.getLogger("pavecast")


def sample(con: Connection, query: str, most: int, seed: int) -> pd.DataFrame:
    """Rows of a query that has section_id and target_date, in an order that depends only on their values.

    Rows are drawn, not sites, so that a small sample still has many sites to hold out.
    """
    _check(most)
    order = f"hash(concat(section_id, target_date, {literal(str(seed))})), section_id, target_date"
    rows = con.sql(f"from ({query}) order by {order} limit {int(most) + 1}").df()
    if len(rows) > most:
        log.info("Using a random sample of %d rows. --max-rows raises it.", most)
    return rows[:most].sort_values(["section_id", "target_date"], ignore_index=True)


def sample_sections(rows: pd.DataFrame, most: int | None, seed: int) -> pd.DataFrame:
    """Whole sections, until there are `most` rows.

    A section keeps all its surveys, because those are what make random rows score above unseen sites.
    """
    if most is None or len(rows) <= most:
        return rows
    _check(most)
    sizes = rows.groupby("section_id").size()
    sizes = sizes.iloc[np.random.default_rng(seed).permutation(len(sizes))]
    drawn = rows[rows["section_id"].isin(sizes.index[sizes.cumsum() - sizes < most])]
    log.info("Using %d of %d rows, from random whole sections. --max-rows raises it.", len(drawn), len(rows))
    return drawn.reset_index(drop=True)


def _check(most: int) -> None:
    if most < 1:
        raise PavecastError("A study needs rows. Raise max_rows.")
