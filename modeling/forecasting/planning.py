"""Ratings, network shares and remaining life: views over the stored curves, steered by SQL variables."""

import logging
import math
from collections.abc import Mapping
from datetime import date
from typing import Any

import pandas as pd

from warehouse.attach import Connection
from warehouse.conversion import quantity_units
from warehouse.database import Db, connect
from warehouse.errors import PavecastError
from warehouse.query import sql
from warehouse.quoting import literal
from warehouse.units import US_UNITS, System

log = logging.getLogger("pavecast")

Limits = Mapping[str, float] | None
VIEWS = {
    "ratings": "from results.rating {where} order by section_id, year, measure",
    "shares": "from results.share {where} order by measure, year",
    "remaining_life": "from results.remaining_life order by years, years_lower, section_id",
}


def ratings(db: Db = None, *, units: System = "metric", **outlook: Any) -> pd.DataFrame:
    """Good, Fair or Poor and the probability of Poor, by section, year and measure. See `planning_query`."""
    return sql(planning_query("ratings", db, units=units, **outlook), db, units=units)


def shares(db: Db = None, *, units: System = "metric", **outlook: Any) -> pd.DataFrame:
    """The expected share of lane length in each class, by calendar year. See `planning_query`."""
    return sql(planning_query("shares", db, units=units, **outlook), db, units=units)


def remaining_life(db: Db = None, *, units: System = "metric", **outlook: Any) -> pd.DataFrame:
    """Years until a section's first measure turns Poor, with a 90% range. See `planning_query`."""
    return sql(planning_query("remaining_life", db, units=units, **outlook), db, units=units)


def planning_query(
    question: str,
    db: Db = None,
    *,
    measure: str | None = None,
    base_year: int | None = None,
    base_date: str | date | None = None,
    years: int | None = None,
    max_gap_years: int | None = None,
    good: Limits = None,
    poor: Limits = None,
    units: System = "metric",
) -> str:
    """The SQL that answers a question, after forecasting any trained measure whose forecast is out of date.

    The outlook starts at `base_date` or `base_year`, by default the latest survey's, and runs for `years`.
    It leaves out sections last surveyed over `max_gap_years` before. `good` and `poor` replace the limits of
    the measures that they name, as in `poor={"iri": 3.0}`, and are in `units`. `measure` keeps only that one.
    """
    if base_year is not None and base_date is not None:
        raise PavecastError("Give a base year or a base date, not both.")
    measure = measure and measure.lower()
    forecast = _refresh(db)
    if unknown := {*(good or {}), *(poor or {}), *([measure] if measure else [])} - {*forecast, "overall"}:
        raise PavecastError(
            f"There is no forecast of {min(unknown)}. Run `pavecast train {min(unknown)}` first."
        )
    with connect(db) as con:
        twins = {name: US_UNITS.get(unit) for name, unit in quantity_units(con).items() if units == "us"}

        def limits(given: Limits) -> str | None:
            if not given:
                return None
            if not all(map(math.isfinite, given.values())):
                raise PavecastError("A limit must be a number.")
            metric = {k: (v - us.offset) / us.factor if (us := twins.get(k)) else v for k, v in given.items()}
            return "map {" + ", ".join(f"{literal(k)}: {float(v)!r}::double" for k, v in metric.items()) + "}"

        variables = {
            "base_year": base_year and int(base_year),
            "base_date": base_date and f"{literal(base_date)}::date",
            "years": years and int(years),
            "max_gap_years": None if max_gap_years is None else int(max_gap_years),
            "good": limits(good),
            "poor": limits(poor),
            "measure": literal(measure) if measure and measure != "overall" else None,
        }
        script = "".join(f"set variable {k} = {v};\n" for k, v in variables.items() if v is not None)
        _describe(con, script, forecast if measure in (None, "overall") else [measure], measure == "overall")
    return script + VIEWS[question].format(where="where measure = 'overall'" if measure == "overall" else "")


def _refresh(db: Db) -> list[str]:
    with connect(db) as con:
        trained = con.execute("""
            select target, forecast.started_at > greatest(model.started_at, model.chosen_at, loaded)
            from results.chosen_run join results.run as model using (run_id, target)
            join core.measure on target = measure
            left join results.forecast_run as forecast using (target)
            cross join (select max(loaded_at) as loaded from meta.load)
            order by target""").fetchall()
    if not trained:
        raise PavecastError("Nothing is trained yet. Run `pavecast train iri` first.")
    for measure in (measure for measure, fresh in trained if not fresh):
        from modeling.forecasting.forecasts import store_forecast

        store_forecast(measure, db)
    return [measure for measure, _ in trained]


def _describe(con: Connection, script: str, measures: list[str], overall: bool) -> None:
    """Refuse limits that cannot rate, and say what the outlook is."""
    query = "select measure, sign * good <= sign * poor from results.threshold"
    ordered = {name: sound for name, sound in con.execute(script + query).fetchall() if name in measures}
    if wrong := [name for name, sound in ordered.items() if sound is False]:
        raise PavecastError(
            f"The Good limit of {wrong[0]} is worse than its Poor limit. Give both, in order."
        )
    if not ordered:
        raise PavecastError(
            f"{measures[0]} has no limits. Give them, as in --good {measures[0]}=3 --poor {measures[0]}=2."
        )
    if overall and not {"iri", "rutting", "cracking"} <= set(measures):
        raise PavecastError("An overall rating needs iri, rutting and cracking. Train all three.")
    [(base, gap, inside, total)] = con.execute("""
        select any_value(base_date), any_value(max_gap_years),
            count(distinct section_id) filter (in_outlook), count(distinct section_id)
        from results.outlook_curve, results.outlook""").fetchall()
    if not inside:
        raise PavecastError(
            f"No forecast section was last surveyed in the {gap} years up to {base}. "
            "Choose another base, or raise --max-gap-years."
        )
    log.info(
        "Base date %s. %d of %d forecast sections were surveyed in the %d years up to it.",
        base,
        inside,
        total,
        gap,
    )
