"""Reading the marts a batch of sections at a time, holding the warehouse only for each batch."""

import logging
from collections.abc import Iterator

import numpy as np
import pandas as pd

from modeling.forecasting.features import FEATURES
from warehouse.database import Db, connect
from warehouse.query import sql
from warehouse.quoting import literal
from warehouse.snapshot import Snapshot

log = logging.getLogger("pavecast")

BATCH_SECTIONS = 40_000
# Beyond these, more data no longer lowers the error enough to pay for its time.
MAX_SECTIONS = 20_000
MAX_PAIRS = 60_000
# A sample keeps this many sites however large they are.
SAMPLE_SITES = 50

_INPUTS = ", ".join(f"{name}::float as {name}" for name in FEATURES if name != "origin_value")


def training_pairs(db: Db, measure: str, surface: str, seed: int, scale: float = 1) -> pd.DataFrame:
    """Pairs with their origin's features. A large network is cut to whole sites, and their origins thinned.

    `scale` multiplies both limits.
    """
    sections = sampled_sections(db, seed, scale * MAX_SECTIONS)

    def query(batch: int) -> str:
        return f"""
            with candidates as (
                select pair.* from mart.pair as pair
                semi join (from mart.origin where surface = {literal(surface)})
                    using (section_id, measure, origin_date)
                where measure = {literal(measure)}
            ),
            drawn as (
                select *, count(*) over () as found from candidates
                qualify md5_number_lower(section_id || origin_date || {seed}) / 2 ^ 64
                    < {scale * MAX_PAIRS * batch / len(sections)} / found
            )
            select section_id, site_id, origin_date, target_date, horizon_years, target_value, origin_value,
                {_INPUTS}, found
            from drawn join mart.origin using (section_id, measure, origin_date)
            order by section_id, origin_date, target_date"""

    parts = [_read(db, measure, batch, query(len(batch))) for batch in _batches(sections)]
    found = sum(int(part["found"][0]) for part in parts if len(part))
    pairs = pd.concat(parts, ignore_index=True).drop(columns="found")
    if len(pairs) < found:
        log.info("Using %d of %d pairs of surveys, from origins drawn evenly.", len(pairs), found)
    return pairs


def latest_origins(db: Db, measure: str, sections: pd.Series | None = None) -> Iterator[pd.DataFrame]:
    """A row for each section, by default all of them. Where it has no survey, `origin_date` is null."""
    query = f"""
        with origins as (
            select origin.*, repair_date, monitored
            from mart.latest_survey join mart.origin as origin using (section_id, measure, origin_date)
            where measure = {literal(measure)}
        )
        select section_id, s.site_id, origin_date, origin_value, repair_date, origins.monitored, surface, {_INPUTS}
        from chosen_section
        left join (select section_id, site_id from core.section) as s using (section_id)
        left join origins using (section_id)
        order by section_id"""
    return in_batches(db, measure, query, sections)


def in_batches(db: Db, measure: str, query: str, sections: pd.Series | None = None) -> Iterator[pd.DataFrame]:
    """A query's rows for each batch of the sections, by default all. The batch is `chosen_section`."""
    if sections is None:
        sections = sql("select distinct section_id from core.section order by all", db)["section_id"]
    return (_read(db, measure, batch, query) for batch in _batches(sections))


def obstacles(origins: pd.DataFrame, surface: str) -> pd.Series:
    """Why each row of `latest_origins` cannot be forecast by a model of that surface, or null if it can."""
    other = "concrete" if surface == "asphalt" else "asphalt"
    reasons = [
        (origins["site_id"].isna(), "not in the warehouse"),
        (origins["origin_date"].isna(), "never surveyed for this measure"),
        (origins["repair_date"].notna(), "repaired since the latest survey"),
        (origins["surface"] != surface, f"{other}, but the model was trained on {surface}"),
    ]
    return pd.Series(None, origins.index, dtype=object).case_when(reasons)


def sampled_sections(db: Db, seed: int, most: float = MAX_SECTIONS) -> pd.Series:
    """The sections of whole sites, drawn at random until there are `most`."""
    with connect(db) as con:
        drawn = con.execute(f"""
            with sections as (select section_id, site_id from core.section),
            sites as (
                select site_id, count(*) over () as sites from sections group by site_id
                window so_far as (order by md5(site_id || {seed}))
                qualify sum(count(*)) over so_far - count(*) < {most}
                    or count(*) over so_far <= {SAMPLE_SITES}
            )
            from sections join sites using (site_id) order by section_id""").df()
    if len(drawn) and (kept := drawn["site_id"].nunique()) < (sites := drawn["sites"][0]):
        log.info("Training on a sample of whole sites: %d of %d, with %d sections.", kept, sites, len(drawn))
    return drawn["section_id"]


def _batches(sections: pd.Series) -> list[pd.Series]:
    count = max(-(-len(sections) // BATCH_SECTIONS), 1)
    return [sections.iloc[places] for places in np.array_split(np.arange(len(sections)), count)]


def _read(db: Db, measure: str, sections: pd.Series, query: str) -> pd.DataFrame:
    with connect(db) as con:
        con.register("batch", pd.DataFrame({"section_id": sections.astype("str")}))
        # Basins cost more than all else together, and only d0 needs them.
        snapshot = Snapshot(con, "from batch", without=[] if measure == "d0" else ["core.deflection_survey"])
        return con.execute(snapshot.sql(query)).df()
