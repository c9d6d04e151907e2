"""The outlook if some work is done. Nothing stored changes, so no other answer does."""

import logging
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.special import ndtri

from modeling.evaluation.quantiles import PROBABILITIES, bounds
from modeling.forecasting.forecaster import MAX_YEARS
from modeling.programme.actions import actions_of, tell_sources
from modeling.programme.curves import forecast_measures, read_outlook
from modeling.programme.future import sources_used
from modeling.programme.rules import Treatments
from modeling.programme.work import Work, placed, treatments_named
from warehouse.attach import Connection
from warehouse.errors import PavecastError
from warehouse.loading import read_work

log = logging.getLogger("pavecast")


def curves_with_work(
    con: Connection, work: Work, treatments: Treatments | None, asked: set[str], last_year: int
) -> pa.Table | None:
    """For results.outlook_curve: the curves of the `asked` measures with the work, if any is by `last_year`."""
    measures = [measure for measure in forecast_measures(con) if measure.name in asked]
    if not measures:
        raise PavecastError("What work does is told against a forecast. Run `pavecast train MEASURE` first.")
    listed = read_work(work)
    rules = treatments_named(con, listed["treatment"].unique(), treatments)
    query = "select section_id from results.section where run_id in (select run_id from results.outlook_run)"
    everyone = con.execute(query).df()["section_id"]
    rows = placed(listed, everyone, rules.treatment, "in the warehouse")
    [(base_year,)] = con.execute("select base_year from results.outlook").fetchall()
    rows = rows[rows["year"].between(base_year - MAX_YEARS, last_year)]
    if len(listed) and listed["year"].min() < base_year - MAX_YEARS:
        raise PavecastError(
            f"The work has the year {listed['year'].min()}. Give calendar years, such as {base_year + 1}."
        )
    if rows.empty:
        log.warning(
            "None of the work is in the years up to %d, so this is the answer with no work.", last_year
        )
        return None

    worked, rows["row"] = np.unique(rows["row"], return_inverse=True)
    years = range(min(base_year, rows["year"].min()) - 1, last_year + 1)
    outlook = read_outlook(con, everyone.iloc[worked].reset_index(drop=True), dict.fromkeys(measures, years))
    _tell_of_work_without_effect(rows, np.min([t.open_from for t in outlook.future.tracks.values()], axis=0))
    actions = actions_of(con, rules.treatment, measures, rules.units)
    steps = outlook.future.carry_out(rows, actions)
    tell_sources([source for _, action, before, _ in steps for source in sources_used(action, before)])
    return outlook.curves_with(outlook.future, rows)


def forecast_changer(
    con: Connection, measure: str, work: Work, treatments: Treatments | None, level: float
) -> Callable[[pd.DataFrame], pd.DataFrame]:
    """A function that puts the work into rows of a forecast with none."""
    [(last_year,)] = con.execute(f"select last_carried_year + {MAX_YEARS} from results.outlook").fetchall()
    curves = curves_with_work(con, work, treatments, {measure}, last_year)
    if curves is None or not len(curves):
        return lambda rows: rows
    sections, first_work = pd.Index(curves["section_id"].to_pandas()), curves["from_year"].to_numpy()
    knots = np.stack(curves["knots"].to_numpy())
    values = np.stack(curves["quantiles"].to_numpy()).reshape(*knots.shape, len(PROBABILITIES))
    first_year = last_year + 1 - knots.shape[1]
    lower, upper = bounds(level)
    # Other levels are read between the kept quantiles, as a normal distribution would lie there.
    mix = np.array(
        [
            np.interp(ndtri([lower, 0.5, upper]), ndtri(PROBABILITIES), one)
            for one in np.eye(len(PROBABILITIES))
        ]
    )

    def change(rows: pd.DataFrame) -> pd.DataFrame:
        curve, year = sections.get_indexer(rows["section_id"]), rows["target_date"].dt.year.to_numpy()
        changed = (curve >= 0) & (year >= first_work[curve])
        found = values[curve[changed], np.minimum(year[changed], last_year) - first_year] @ mix
        rows.loc[changed, ["lower", "value", "upper"]] = found.round(4)
        return rows.assign(after_work=rows["after_work"] | changed)

    return change


def _tell_of_work_without_effect(rows: pd.DataFrame, open_from: np.ndarray) -> None:
    first_open = open_from[rows["row"]]
    if unforecast := np.isinf(first_open).sum():
        log.warning("%d pieces of work are on sections with no forecast, and change nothing.", unforecast)
    if surveyed := (np.isfinite(first_open) & (rows["year"] < first_open)).sum():
        log.warning(
            "%d pieces of work change nothing: their sections were surveyed or resurfaced in that year or later.",
            surveyed,
        )
