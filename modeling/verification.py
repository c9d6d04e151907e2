"""Scoring stored forecasts against the surveys that came after them."""

import logging
from typing import TYPE_CHECKING

from warehouse.attach import Connection
from warehouse.database import Db, connect
from warehouse.errors import PavecastError
from warehouse.query import sql
from warehouse.quoting import literal
from warehouse.units import System

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("pavecast")


def verify(
    measure: str | None = None,
    db: Db = None,
    *,
    run: str | None = None,
    by_year: bool = False,
    rows: bool = False,
    units: System = "metric",
) -> "pd.DataFrame":
    """Each stored forecast's errors on later surveys, beside the last reading's. Repaired roads are left out.

    `run` is the id of a forecast, or of the training run behind it. `by_year` gives a row for each number of years
    ahead, and `rows` one for each survey, with the reason where it is not scored.
    """
    return sql(verification_query(measure, db, run=run, by_year=by_year, rows=rows), db, units=units)


def verification_query(measure: str | None, db: Db, *, run: str | None, by_year: bool, rows: bool) -> str:
    """As `verify`, but return a query for the rows, which may be too many for memory."""
    if by_year and rows:
        raise PavecastError("Give only one of --by-year and --rows.")
    with connect(db) as con:
        chosen = f"run_id in ({', '.join(map(literal, _forecast_runs(con, measure, run)))})"
        _warn_if_nothing_is_scored(con, chosen)
    order = "measure, made_at, run_id"
    if rows:
        return f"from results.verified_forecast where {chosen} order by {order}, section_id, survey_date"
    unwanted, years = ("not_surveyed", "not null") if by_year else ("years_ahead", "null")
    return f"""select * exclude ({unwanted}) from results.verification
        where {chosen} and years_ahead is {years} order by {order}, years_ahead"""


def _forecast_runs(con: Connection, measure: str | None, run: str | None) -> list[str]:
    known = [name for (name,) in con.execute("select measure from core.measure").fetchall()]
    if measure and measure.lower() not in known:
        raise PavecastError(f"There is no measure {measure!r} to verify. Choose from {', '.join(known)}.")
    found = con.execute(
        """select run_id from results.run
        where kind = 'forecast' and target in $measures and ($run is null or $run in (run_id, parent_run_id))""",
        {"measures": [measure.lower()] if measure else known, "run": run},
    ).fetchall()
    if found:
        return [run_id for (run_id,) in found]
    wanted = f"forecast of {measure}" if measure else "forecast"
    if run:
        raise PavecastError(f"No stored {wanted} has or came from the id {run!r}. See `pavecast runs`.")
    raise PavecastError(
        f"No {wanted} is stored, so there is nothing to verify. Shares, ratings and the report keep none: their "
        f"outlook is replaced whenever the records change. Run `pavecast forecast {measure or 'MEASURE'}` before "
        "you load the next survey."
    )


def _warn_if_nothing_is_scored(con: Connection, chosen: str) -> None:
    query = f"select count(error), count(survey_date) from results.verified_forecast where {chosen}"
    [(scored, later)] = con.execute(query).fetchall()
    if not later:
        log.warning(
            "No section has been surveyed since it was forecast. Load the next survey, and ask again."
        )
    elif not scored:
        log.warning("None of the later surveys can be scored. --rows gives the reason for each.")
