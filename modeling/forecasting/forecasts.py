"""Forecasting from each section's latest survey with a stored model."""

import logging
import os
from collections import Counter
from functools import partial
from typing import TypeAlias

import numpy as np
import pandas as pd

from modeling import store
from modeling.forecasting import explanation, marts
from modeling.forecasting.backtest import MODEL
from modeling.forecasting.forecaster import FORMAT, MAX_LEVEL, MAX_YEARS, PROBABILITIES, Forecaster, bounds
from modeling.forecasting.measures import ONSET, find_measure
from modeling.forecasting.rows import METHOD, lists, rows_of, stored_model
from modeling.parallel import each
from warehouse.database import Db, connect
from warehouse.errors import PavecastError
from warehouse.query import sql
from warehouse.units import System

log = logging.getLogger("pavecast")

At: TypeAlias = str | os.PathLike[str] | pd.DataFrame | None

DEFAULT_YEARS = 10
TASK_SECTIONS = 1_000
# How many sections, those worst at the explained horizon, have their drivers stored with a forecast.
EXPLAINED = 2_000


def forecast(
    measure: str,
    db: Db = None,
    *,
    years: int | None = None,
    to_year: int | None = None,
    at: At = None,
    level: float = 0.9,
    run: str | None = None,
    units: System = "metric",
) -> pd.DataFrame:
    """Forecast, store and return: on each survey's next `years` anniversaries (10 by default), on those up to
    the calendar year `to_year`, or `at` the rows of a file or frame of `section_id` and `date`.

    `run` is the id or name of a training run. Sections left out are in results.skipped, with the reason.
    """
    query = store_forecast(measure, db, years=years, to_year=to_year, at=at, level=level, run=run)
    return sql(query, db, units=units)


def store_forecast(
    measure: str,
    db: Db = None,
    *,
    years: int | None = None,
    to_year: int | None = None,
    at: At = None,
    level: float = 0.9,
    run: str | None = None,
) -> str:
    """As `forecast`, but return a query for the rows, which may be too many for memory."""
    if sum(choice is not None for choice in (years, to_year, at)) > 1:
        raise PavecastError("Give only one of --years, --to-year and --at.")
    if years is not None and not 1 <= years <= MAX_YEARS:
        raise PavecastError(f"--years must be from 1 to {MAX_YEARS}.")
    if not 0 < level <= MAX_LEVEL:
        raise PavecastError(f"--level is a share above 0 and up to {MAX_LEVEL}, such as 0.9.")
    if measure.lower() == ONSET:
        from modeling.forecasting.onset import store_onset_forecast

        if at is not None or to_year is not None:
            raise PavecastError("crack-onset is forecast by the age of the surface. Use --years.")
        return store_onset_forecast(db, years=years, run=run)

    asked = None if at is None else _asked(at)
    with connect(db) as con:
        target = find_measure(con, measure).name
        parent, content = stored_model(con, target, run, FORMAT)
    forecaster = Forecaster.from_bytes(content)
    settings = {"years": years, "to_year": to_year, "at_dates": at is not None, "level": level}
    with store.record(
        db, "forecast", target, target=target, parent_run_id=parent, settings=settings
    ) as recorder:
        reasons: Counter[str] = Counter()
        written, worst = 0, []
        sections = None if asked is None else asked["section_id"].drop_duplicates()
        for origins in marts.latest_origins(db, target, sections):
            reason = marts.obstacles(origins, forecaster.surface)
            dates = _dates(origins[reason.isna()], years or DEFAULT_YEARS, to_year, asked, reason)
            recorder.add("skipped", origins[["section_id"]].assign(reason=reason).dropna())
            reasons.update(reason.dropna())
            origins = origins[origins.index.isin(dates["origin"])]
            recorder.add_input(origins)
            if origins.empty:
                continue
            rows, curves = _forecast(forecaster, origins, dates, level)
            rows["row_id"] = written + np.arange(len(rows))
            written += len(rows)
            scope = {"target": target, "model": MODEL, "validation": "forecast"}
            recorder.add("prediction", rows.drop(columns=["lower", "upper"]), **scope)
            recorder.add(
                "prediction_interval", rows[["row_id", "lower", "upper"]], method=METHOD, level=level, **scope
            )
            if asked is None:
                recorder.add("curve", curves.drop(columns="wear"), target=target)
                worst.append(origins.assign(wear=curves["wear"].to_numpy()).nlargest(EXPLAINED, "wear"))
            if len(reason) > marts.BATCH_SECTIONS / 2:
                log.info("Forecast %d sections so far.", recorder.input_rows)
        left_out = "; ".join(f"{count} {reason}" for reason, count in reasons.most_common())
        if not written:
            raise PavecastError(f"No section can be forecast for {target}. Left out: {left_out or 'none'}.")
        if worst:
            explanation.add(
                recorder, forecaster, pd.concat(worst).nlargest(EXPLAINED, "wear"), explanation.YEARS
            )
    log.info("Forecast %s for %d sections with run %s.", target, recorder.input_rows, parent)
    if reasons:
        log.warning("Left out, and listed in results.skipped: %s.", left_out)
    return rows_of(recorder.run_id, "results.stored_forecast", "section_id, date", db)


def _asked(at: str | os.PathLike[str] | pd.DataFrame) -> pd.DataFrame:
    if not isinstance(at, pd.DataFrame):
        from warehouse.loading import read_section_dates

        return read_section_dates(at).drop_duplicates()
    try:
        asked = pd.DataFrame(
            {"section_id": at["section_id"], "date": pd.to_datetime(at["date"], format="ISO8601")}
        )
    except (KeyError, ValueError):
        asked = None
    if asked is None or asked.isna().any(axis=None):
        raise PavecastError("`at` needs a section_id and a date, such as 2030-07-01, in every row.")
    return asked.astype({"section_id": "str"}).drop_duplicates()


def _dates(
    origins: pd.DataFrame, years: int, to_year: int | None, asked: pd.DataFrame | None, reason: pd.Series
) -> pd.DataFrame:
    """The `origin` (a row label) and `target_date` of each forecast. Dates out of reach get a `reason`."""
    start = origins["origin_date"]
    if asked is not None:
        dates = (
            origins[["section_id", "origin_date"]].reset_index(names="origin").merge(asked, on="section_id")
        )
        early = dates["date"] <= dates["origin_date"]
        late = dates["date"] > dates["origin_date"] + pd.DateOffset(years=MAX_YEARS)
        reason[dates["origin"][early]] = "asked for a date that is not after the latest survey"
        reason[dates["origin"][late]] = f"asked for a date over {MAX_YEARS} years after the latest survey"
        return dates[~early & ~late].rename(columns={"date": "target_date"})[["origin", "target_date"]]
    reach = pd.Series(years, start.index) if to_year is None else to_year - start.dt.year
    reason[reach.index[reach < 1]] = f"last surveyed in or after {to_year}"
    reason[reach.index[reach > MAX_YEARS]] = f"last surveyed over {MAX_YEARS} years before {to_year}"
    reach = reach.where(reach <= MAX_YEARS, 0)
    steps = range(1, max([1, *reach.unique()]) + 1)
    anniversaries = pd.concat([start[reach >= step] + pd.DateOffset(years=step) for step in steps])
    return anniversaries.rename("target_date").rename_axis("origin").sort_index(kind="stable").reset_index()


def _forecast(
    forecaster: Forecaster, origins: pd.DataFrame, dates: pd.DataFrame, level: float
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each date, and one for each section's whole curve."""
    lower, upper = bounds(level)
    probabilities = np.array([lower, 0.5, upper, *PROBABILITIES])
    parts = [origins.iloc[start : start + TASK_SECTIONS] for start in range(0, len(origins), TASK_SECTIONS)]
    found = each(partial(forecaster.curves, probabilities=probabilities), parts)
    band = found[0]._replace(values=np.concatenate([part.values[:, :, :3] for part in found]))

    known = ["section_id", "origin_date", "origin_value", "monitored"]
    place = origins.index.get_indexer(pd.Index(dates["origin"]))
    rows = origins[[*known, "site_id"]].iloc[place].reset_index(drop=True)
    rows["target_date"] = dates["target_date"].to_numpy()
    years = ((rows["target_date"] - rows["origin_date"]).dt.days / 365.25).to_numpy()
    rows[["lower", "value", "upper"]] = band.at(place, years)
    # Leap days can make an anniversary a day later than the horizon.
    rows["extrapolated"] = years > forecaster.horizon + 0.01

    each_origin = np.arange(len(origins))
    curves = (
        origins[known]
        .reset_index(drop=True)
        .assign(
            knots=lists(np.tile(band.knots, (len(origins), 1))),
            quantiles=lists(
                np.concatenate([part.values[:, :, 3:].reshape(len(part.values), -1) for part in found])
            ),
            wear=forecaster.measure.sign
            * band.at(each_origin, np.full(len(origins), explanation.YEARS))[:, 1],
        )
    )
    return rows, curves
