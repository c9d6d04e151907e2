"""Reading a measure's curves on the dates that a forecast asks for.

The usual forecast reads the stored outlook, so it agrees with ratings and remaining life. One with another model,
other sections or an unusual level works out curves of its own, and the outlook never sees them.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from modeling.evaluation.models import Stored
from modeling.evaluation.quantiles import bounds, place_of
from modeling.forecasting.forecaster import MAX_YEARS, Curves, stored_curves
from modeling.forecasting.marts import Batches
from modeling.forecasting.priors import Prior
from modeling.forecasting.starts import Forecast, Forecasters, forecast_starts, forecasters_of, obstacles
from modeling.forecasting.subjects import Answer, Question
from modeling.forecasting.trees import TreeForecaster
from modeling.planning import freshness
from warehouse.database import Db, connect
from warehouse.query import sql
from warehouse.quoting import literal

DEFAULT_YEARS = 10
NEVER_SURVEYED = "never surveyed for this measure"
_KNOWN = ["section_id", "site_id", "origin_date", "origin_value", "monitored", "surface_type", "after_work"]

# For one batch: the curves, each with the interval's lower end, the median and the upper end; and who has none.
Source = Iterator[tuple[list[Forecast], pd.DataFrame]]


def forecasts(db: Db, models: list[Stored], question: Question) -> Iterator[Answer]:
    measure, (lower, upper) = models[0].target, bounds(question.level)
    probabilities = np.array([lower, 0.5, upper])
    places = [place for place in map(place_of, probabilities) if place is not None]
    if question.at is None and question.run is None and len(places) == len(probabilities):
        source = _from_outlook(db, measure, places)
    else:
        sections = None if question.at is None else question.at["section_id"].drop_duplicates()
        source = from_models(db, measure, forecasters_of(models), probabilities, sections)
    for curves, skipped in source:
        yield Answer(pd.DataFrame(), skipped)
        yield from (_on_dates(forecast, question) for forecast in curves)


def from_models(
    db: Db, measure: str, forecasters: Forecasters, probabilities: np.ndarray, sections: pd.Series | None
) -> Source:
    batches = Batches(db, [measure], sections)
    for part in batches.parts:
        with batches.open(part, with_states=True) as batch:
            starts = batch.starts([measure])
            known = batch.frame("select section_id from core.section")["section_id"]
        starts = starts[starts["until_year"].isna()]
        reason = obstacles(starts, forecasters)
        unsurveyed = part[~part.isin(starts["section_id"])]
        skipped = [
            starts[["section_id"]].assign(reason=reason).dropna(),
            unsurveyed.to_frame().assign(
                reason=np.where(unsurveyed.isin(known), NEVER_SURVEYED, "not in the warehouse")
            ),
        ]
        yield list(forecast_starts(starts[reason.isna()], forecasters, probabilities)), pd.concat(skipped)


def _from_outlook(db: Db, measure: str, places: list[int]) -> Source:
    with freshness.current(db) as readable:
        sections = sql("select section_id from results.network order by all", readable)["section_id"]
        for part in Batches(readable, [measure], sections).parts:
            with connect(readable) as con:
                stored = con.sql(f"""
                    from results.latest_curve
                    where measure = {literal(measure)}
                        and section_id between {literal(part.iloc[0])} and {literal(part.iloc[-1])}
                    order by section_id""").to_arrow_table()
            rows = stored.drop_columns(["knots", "quantiles"]).to_pandas(date_as_object=False)
            skipped = rows[["section_id"]].assign(
                reason=rows["reason"].where(rows["surveyed"], NEVER_SURVEYED)
            )
            curves = [
                Forecast(own, Curves(knots, values[:, :, places]), own["horizon_years"].iloc[0])
                for own, (knots, values) in stored_curves(stored, rows.dropna(subset="horizon_years"))
            ]
            yield curves, skipped.dropna()


def _on_dates(forecast: Forecast, question: Question) -> Answer:
    starts = forecast.starts[_KNOWN].reset_index(drop=True)
    reason = pd.Series(None, starts.index, dtype=object)
    dates = (
        _anniversaries(starts, question, reason)
        if question.at is None
        else _asked(starts, question.at, reason)
    )
    rows = starts.iloc[dates["start"]].reset_index(drop=True).assign(target_date=dates["date"].to_numpy())
    years = ((rows["target_date"] - rows["origin_date"]).dt.days / 365.25).to_numpy()
    rows[["lower", "value", "upper"]] = forecast.curves.at(dates["start"].to_numpy(), years)
    # Leap days can make an anniversary a day later than the horizon. results.curve_year has the same rule.
    shortest = forecast.curves.knots[1]
    rows["extrapolated"] = (years > forecast.horizon_years + 0.01) | (
        (shortest > 1.25) & (years < shortest - 0.5)
    )
    rows["model"] = TreeForecaster.MODEL if forecast.horizon_years else Prior.MODEL
    return Answer(rows, starts[["section_id"]].assign(reason=reason).dropna())


def _asked(starts: pd.DataFrame, asked: pd.DataFrame, reason: pd.Series) -> pd.DataFrame:
    """The `start` (a row number) and `date` of each forecast. A start with a date out of reach gets a `reason`."""
    dates = starts[["section_id", "origin_date"]].reset_index(names="start").merge(asked, on="section_id")
    early = dates["date"] <= dates["origin_date"]
    late = dates["date"] > dates["origin_date"] + pd.DateOffset(years=MAX_YEARS)
    reason[dates["start"][early]] = "asked for a date that is not after the latest survey or resurfacing"
    reason[dates["start"][late]] = f"asked for a date over {MAX_YEARS} years after the latest survey"
    return dates[~early & ~late]


def _anniversaries(starts: pd.DataFrame, question: Question, reason: pd.Series) -> pd.DataFrame:
    """As `_asked`, for the anniversaries of each start."""
    origin, to_year = starts["origin_date"], question.to_year
    reach = (
        pd.Series(question.years or DEFAULT_YEARS, origin.index)
        if to_year is None
        else to_year - origin.dt.year
    )
    reason[reach < 1] = f"last surveyed or resurfaced in or after {to_year}"
    reason[reach > MAX_YEARS] = f"last surveyed over {MAX_YEARS} years before {to_year}"
    reach = reach.where(reach <= MAX_YEARS, 0)
    steps = range(1, max([1, *reach.unique()]) + 1)
    dates = pd.concat([origin[reach >= step] + pd.DateOffset(years=step) for step in steps])
    return dates.rename("date").rename_axis("start").sort_index(kind="stable").reset_index()
