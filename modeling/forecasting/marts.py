"""Reading the marts a batch of sections at a time, holding the warehouse only for each batch."""

import logging
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pyarrow as pa

from modeling.forecasting.features import FEATURES, STATE_INPUTS
from warehouse.attach import CATALOG, Connection
from warehouse.database import Db, connect
from warehouse.query import sql
from warehouse.quoting import literal
from warehouse.snapshot import Snapshot

log = logging.getLogger("pavecast")

BATCH_SECTIONS = 40_000
# Beyond these, more data on one surface no longer lowers the error enough to pay for its time.
MAX_SECTIONS = 20_000
MAX_PAIRS = 60_000
MAX_PAIRS_OF_RARER_SURFACE = 30_000
# A sample keeps this many sites however large they are.
SAMPLE_SITES = 50
# More pieces of one kind of work than this no longer change its effect.
MAX_WORK = 1_000
# Nor is more of one class drawn, however many names it goes by.
MAX_OF_CLASS = 5_000
# So many sections of each surface show what the network's roads are like at large.
SECTIONS_AT_RANDOM = 200

_USUAL = "mart.usual_reading"
_INPUTS = ", ".join(f"{name}::float as {name}" for name in FEATURES if name != "origin_value")
_LATER = ", ".join(f"{name}::float as later_{name}" for name in STATE_INPUTS)
# The columns of mart.known_state that results.curve keeps.
STATE = [
    "section_id", "from_year", "until_year", "survey_date", "origin_date", "origin_value", "known_year",
    "after_work", "is_latest", "surface_type", "reason",
]  # fmt: skip


class Batch:
    """The marts of some sections."""

    def __init__(self, con: Connection, snapshot: Snapshot) -> None:
        self._con, self._snapshot = con, snapshot

    def frame(self, query: str, keep: bool = True) -> pd.DataFrame:
        """A query's rows. It can name the batch as `chosen_section`. `keep` spares the next query the work."""
        return self._con.execute(self._snapshot.sql(query, keep)).df()

    def states(self, measure: str, condition: str) -> pa.Table:
        query = f"select {', '.join(STATE)} from mart.known_state where measure = {literal(measure)} and {condition}"
        return self._con.sql(self._snapshot.sql(query)).to_arrow_table()

    def starts(self, measures: Sequence[str]) -> pd.DataFrame:
        """The rows of mart.start, ready for a forecaster."""
        return self.frame(
            f"""select measure, {", ".join(STATE)}, site_id, monitored, surface,
                origin_range[1] as origin_lower, origin_range[2] as origin_upper, {_INPUTS}
            from mart.start where measure in ({", ".join(map(literal, measures))})
            order by measure, section_id, from_year""",
            keep=False,
        )


class Batches:
    """Sections, by default all of them, in batches for which only these `measures` will be read."""

    def __init__(self, db: Db, measures: Collection[str], sections: pd.Series | None = None) -> None:
        everyone = sections is None
        if sections is None:
            sections = sql("select distinct section_id from core.section order by all", db)["section_id"]
        count = max(-(-len(sections) // BATCH_SECTIONS), 1)
        self.parts = [sections.iloc[places] for places in np.array_split(np.arange(len(sections)), count)]
        self._db, self._is_whole_network = db, everyone and count == 1
        self._without = _unread(measures)
        self._usual: pa.Table | None = None

    @contextmanager
    def open(self, sections: pd.Series, *, with_states: bool = False) -> Iterator[Batch]:
        """One of the `parts`. `with_states` prepares it for mart.known_state and what reads that."""
        with connect(self._db) as con:
            con.register("batch", pd.DataFrame({"section_id": sections.astype("str")}))
            snapshot = Snapshot(con, "from batch", without=self._without)
            if with_states:
                self._give_usual_readings(con, snapshot)
            yield Batch(con, snapshot)

    def _give_usual_readings(self, con: Connection, snapshot: Snapshot) -> None:
        """They come from the whole network, so they are worked out once, and only if a section needs them."""
        unsurveyed_work = """from mart.survey_step where work_date is not null
            and greatest(year(work_date), year(survey_date) + 1) < coalesce(year(next_date), 9999) limit 1"""
        if not con.execute(snapshot.sql(unsurveyed_work)).fetchall():
            snapshot.give(_USUAL, con.sql(f"{snapshot.sql_of(_USUAL)}\nlimit 0").to_arrow_table())
            return
        if self._usual is None and self._is_whole_network:
            self._usual = con.sql(snapshot.sql_of(_USUAL)).to_arrow_table()
        elif self._usual is None:
            # A connection holds one snapshot at a time.
            with con.cursor() as other:
                other.execute(f"use {CATALOG}")
                everyone = Snapshot(other, "from core.section", without=self._without)
                self._usual = other.sql(everyone.sql_of(_USUAL)).to_arrow_table()
        snapshot.give(_USUAL, self._usual)


def training_pairs(
    db: Db, measure: str, surfaces: Sequence[str], seed: int, scale: float = 1
) -> pd.DataFrame:
    """Rows of mart.survey_pair, with the later survey's STATE_INPUTS as `later_...`.

    A large network is cut to whole sites, and their origins are thinned. Each surface has limits of its own, so a
    rare one is not sampled away. `scale` multiplies them.
    """
    sections = sampled_sections(db, measure, seed, scale * MAX_SECTIONS)
    batches, parts, found = Batches(db, [measure], sections), [], 0
    for part in batches.parts:
        with batches.open(part) as batch:
            of_measure = f"measure = {literal(measure)}"
            counting = (
                f"select surface, count(*) as pairs from mart.survey_pair where {of_measure} group by surface"
            )
            counts = batch.frame(counting, keep=False).set_index("surface")["pairs"]
            counts = counts.reindex(surfaces, fill_value=0)
            for surface, count in counts.items():
                most = MAX_PAIRS if surface == counts.idxmax() else MAX_PAIRS_OF_RARER_SURFACE
                share = scale * most / len(batches.parts) / max(count, 1)
                drawn = f"""
                    select section_id, site_id, surface, surface_type, origin_date, target_date, horizon_years,
                        target_value, origin_value, {_INPUTS}, later.* exclude (section_id, target_date)
                    from mart.survey_pair
                    inner join ({later_states(measure)}) as later using (section_id, target_date)
                    where {of_measure} and surface = {literal(surface)}
                        and md5_number_lower(section_id || origin_date || {seed}) / 2 ^ 64 < {share}
                    order by section_id, origin_date, target_date"""
                parts.append(batch.frame(drawn, keep=False))
                found += count
    drawn_pairs = pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)
    if len(drawn_pairs) < found:
        log.info("Using %d of %d pairs of surveys, from origins drawn evenly.", len(drawn_pairs), found)
    return drawn_pairs


def work_records(db: Db, measure: str, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Rows of mart.work_pair, and those of mart.origin for their sections and for others drawn `at_random`.

    Of each kind of work, at most MAX_WORK pieces are drawn.
    """
    of_measure, turn = f"measure = {literal(measure)}", f"md5(section_id || {seed})"
    with connect(db) as con:
        everyone = Snapshot(con, "from core.section", without=_unread([measure]))
        drawn = f"""
            from mart.work_pair where {of_measure}
            qualify dense_rank() over (partition by work, work_class order by {turn}, origin_date) <= {MAX_WORK}
                and dense_rank() over (partition by work_class order by {turn}, origin_date) <= {MAX_OF_CLASS}
            order by section_id, origin_date, target_date"""
        pairs = con.execute(everyone.sql(drawn, keep=False)).df()
        others = f"""
            select section_id from mart.surveyed_section where {of_measure}
            qualify row_number() over (partition by has_concrete order by {turn}) <= {SECTIONS_AT_RANDOM}"""
        at_random = con.execute(everyone.sql(others, keep=False)).df()["section_id"]
    sections = pd.concat([pairs["section_id"], at_random]).drop_duplicates()
    with Batches(db, [measure], sections).open(sections) as batch:
        origins = batch.frame(
            f"""select section_id, site_id, surface, surface_type, origin_date, origin_value, {_INPUTS}
            from mart.origin where {of_measure} order by section_id, origin_date""",
            keep=False,
        )
    return pairs, origins.assign(at_random=origins["section_id"].isin(at_random))


def _unread(measures: Collection[str]) -> list[str]:
    """Basins cost more than all else together, and only d0 needs them."""
    return [] if "d0" in measures else ["core.deflection_survey"]


def later_states(measure: str) -> str:
    """A query for each survey's STATE_INPUTS, named for a join to the pairs that end at it."""
    columns = f"section_id, origin_date as target_date, {_LATER}"
    return f"select {columns} from mart.origin where measure = {literal(measure)}"


def sampled_sections(
    db: Db, measure: str, seed: int, most: float = MAX_SECTIONS, surveys: int = 2
) -> pd.Series:
    """Sections with that many `surveys` of the measure: of each surface, whole sites until there are `most`."""
    with connect(db) as con:
        everyone = Snapshot(con, "from core.section", without=_unread([measure]))
        query = f"""
            select section_id, site_id, has_concrete, md5(site_id || {seed}) as turn
            from mart.surveyed_section where measure = {literal(measure)} and surveys >= {surveys}"""
        sections = con.execute(everyone.sql(query, keep=False)).df()
    sizes = sections.groupby(["has_concrete", "turn"]).size()
    earlier = sizes.groupby("has_concrete")
    wanted = sizes.index[(earlier.cumsum() - sizes < most) | (earlier.cumcount() < SAMPLE_SITES)]
    drawn = sections[pd.MultiIndex.from_frame(sections[["has_concrete", "turn"]]).isin(wanted)]
    if len(drawn) < len(sections):
        sites = drawn["site_id"].nunique(), sections["site_id"].nunique()
        log.info("Training on a sample of whole sites: %d of %d, with %d sections.", *sites, len(drawn))
    return drawn["section_id"].sort_values(ignore_index=True)
