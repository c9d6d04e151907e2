"""Between the stored outlook and a Future: reading its curves year by year, and handing back those with work."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from modeling.evaluation.quantiles import PROBABILITIES, as_lists
from modeling.forecasting.forecaster import MAX_YEARS, stored_curves
from modeling.forecasting.measures import Measure, find_measure
from modeling.programme.future import Future, Track
from warehouse.attach import Connection
from warehouse.quoting import literal

_LATEST = """
    select
        asked.row, origin_date, from_year, surface_type, in_outlook, good_edge, poor_edge, measures_needed, knots,
        quantiles
    from results.outlook_curve inner join asked using (section_id)
    where measure = {} and until_year is null and quantiles is not null"""
_CONCRETE = """
    select row from asked inner join results.section_surface using (section_id) where surface_type != 'asphalt'"""


@dataclass(frozen=True)
class Outlook:
    """The do-nothing future of `section_ids`. `states` has, by measure, the columns of _LATEST but the curve."""

    section_ids: pd.Series
    future: Future
    states: dict[str, pd.DataFrame]

    def curves_with(self, future: Future, work: pd.DataFrame) -> pa.Table:
        """The table that results.outlook_curve reads, for a `future` in which the `work` was carried out."""
        parts = []
        for name, track in future.tracks.items():
            open_from = pd.Series(track.open_from, future.rows)
            done = work[work["year"].to_numpy() >= open_from[work["row"]].to_numpy()]
            first = done.groupby("row")["year"].min()
            own = track.pick(open_from.index.get_indexer(first.index))
            years = future.first_year + np.arange(own.wear.shape[1])
            origins = self.states[name]["origin_date"].reindex(first.index)
            readings = own.readings(own.wear)[:: track.measure.sign].T
            rows = pd.DataFrame(
                {
                    "section_id": self.section_ids.to_numpy()[first.index],
                    "measure": name,
                    "from_year": first.to_numpy(np.int32),
                    "knots": as_lists(years_ahead(origins, years).T),
                    "quantiles": as_lists(readings.reshape(len(first), len(years) * len(PROBABILITIES))),
                }
            )
            parts.append(pa.Table.from_pandas(rows.astype({"section_id": "str", "measure": "str"})))
        return pa.concat_tables(parts)


def forecast_measures(con: Connection) -> list[Measure]:
    query = "select distinct measure from results.chosen_model inner join core.measure on target = measure order by all"
    return [find_measure(con, name) for (name,) in con.execute(query).fetchall()]


def read_outlook(con: Connection, section_ids: pd.Series, years: dict[Measure, range]) -> Outlook:
    """Each measure over its own `years`, which all start with the same one."""
    con.register(
        "asked", pd.DataFrame({"section_id": section_ids.astype("str"), "row": range(len(section_ids))})
    )
    tracks, states = {}, {}
    for measure, span in years.items():
        stored = con.sql(_LATEST.format(literal(measure.name))).to_arrow_table()
        state = stored.drop_columns(["knots", "quantiles"]).to_pandas(date_as_object=False)
        wear, most = _yearly_wear(stored, state, measure, span, len(section_ids))
        states[measure.name] = state = state.set_index("row").reindex(range(len(section_ids)))
        tracks[measure.name] = Track(
            measure,
            wear,
            (state["from_year"] + 1).to_numpy(float, na_value=np.inf),
            state[["good_edge", "poor_edge"]].to_numpy(float, na_value=np.nan).T,
            most,
        )
    rows, unknown = np.arange(len(section_ids)), np.full(len(section_ids), np.nan)
    is_concrete = np.isin(rows, con.execute(_CONCRETE).df()["row"])
    first_year = next(iter(years.values())).start
    return Outlook(
        section_ids, Future(first_year, rows, tracks, is_concrete, unknown, unknown.copy()), states
    )


def years_ahead(origins: pd.Series, years: np.ndarray) -> np.ndarray:
    """[year, origin]: the time from each origin to its anniversary in each calendar year."""
    days = origins.to_numpy("datetime64[D]")
    month = days.astype("datetime64[M]")
    same_month = month + 12 * (years[:, None] - origins.dt.year.to_numpy())
    last_day = (same_month + 1).astype("datetime64[D]") - 1
    anniversary = np.minimum(
        same_month.astype("datetime64[D]") + (days - month.astype("datetime64[D]")), last_day
    )
    return (anniversary - days).astype(float) / 365.25


def _yearly_wear(
    stored: pa.Table, state: pd.DataFrame, measure: Measure, years: range, sections: int
) -> tuple[np.ndarray, np.ndarray]:
    """wear[probability, year, section], and the most that each section ever has."""
    wear = np.zeros((len(PROBABILITIES), len(years), sections), np.float32)
    most = np.zeros(sections, np.float32)
    for own, curves in stored_curves(stored, state):
        rows = own["row"].to_numpy()
        most[rows] = measure.wear(curves.values[:, -1]).max(axis=1)
        for place, ahead in enumerate(years_ahead(own["origin_date"], np.array(years))):
            readings = curves.at(np.arange(len(own)), np.clip(ahead, 0, MAX_YEARS))
            wear[:, place, rows] = measure.wear(readings).T[:: measure.sign]
    return wear, most
