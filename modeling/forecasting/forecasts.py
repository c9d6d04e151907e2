"""Forecasting from each section's latest survey with a stored model, and keeping the answer."""

import logging
import os
from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd

from modeling import store
from modeling.evaluation.quantiles import METHOD
from modeling.forecasting.forecaster import MAX_LEVEL, MAX_YEARS
from modeling.forecasting.measures import ONSET
from modeling.forecasting.subjects import Question, subject_of, trained_models
from modeling.planning import freshness
from warehouse.database import Db, connect
from warehouse.errors import PavecastError
from warehouse.query import sql
from warehouse.quoting import literal
from warehouse.units import System

if TYPE_CHECKING:
    from modeling.programme.rules import Treatments
    from modeling.programme.work import Work

log = logging.getLogger("pavecast")

At: TypeAlias = str | os.PathLike[str] | pd.DataFrame | None


def forecast(
    measure: str,
    db: Db = None,
    *,
    years: int | None = None,
    to_year: int | None = None,
    at: At = None,
    level: float = 0.9,
    run: str | None = None,
    work: "Work | None" = None,
    treatments: "Treatments | None" = None,
    units: System = "metric",
) -> pd.DataFrame:
    """Forecast, store and return: on each survey's next `years` anniversaries (10 by default), on those up to
    the calendar year `to_year`, or `at` the rows of a file or frame of `section_id` and `date`.

    `run` is the id or name of a training run. Sections left out are in results.skipped, with the reason.
    With `work` and `treatments`, as in `shares`, it is a what-if, which results.forecast and `verify` leave aside.
    """
    query = store_forecast(
        measure,
        db,
        years=years,
        to_year=to_year,
        at=at,
        level=level,
        run=run,
        work=work,
        treatments=treatments,
    )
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
    work: "Work | None" = None,
    treatments: "Treatments | None" = None,
) -> str:
    """As `forecast`, but return a query for the rows, which may be too many for memory."""
    if sum(choice is not None for choice in (years, to_year, at)) > 1:
        raise PavecastError("Give only one of --years, --to-year and --at.")
    if years is not None and not 1 <= years <= MAX_YEARS:
        raise PavecastError(f"--years must be from 1 to {MAX_YEARS}.")
    if not 0 < level <= MAX_LEVEL:
        raise PavecastError(f"--level is a share above 0 and up to {MAX_LEVEL}, such as 0.9.")
    question = Question(years, to_year, None if at is None else _asked(at), level, run)
    subject = subject_of(measure)
    with connect(db) as con:
        target = subject.target(con, measure)
        parent, models = trained_models(con, target, run)
        [(record_hash,)] = con.execute("from core.record_hash").fetchall()

    with_work = _work_on_rows(db, target, question, work, treatments)
    facts = {"parent_run_id": parent, "at_dates": at is not None, "record_hash": record_hash}
    settings = {"years": years, "to_year": to_year, "level": level}
    scope = {"target": target, "validation": "forecast"}
    reasons: Counter[str] = Counter()
    written = 0
    with store.record(
        db,
        "what-if" if with_work else "forecast",
        target,
        target=target,
        seed=None,
        settings=settings,
        **facts,
    ) as recorder:
        for rows, skipped in subject.answers(db, models, question):
            recorder.add("skipped", skipped)
            reasons.update(skipped["reason"])
            if rows.empty:
                continue
            rows = with_work(rows) if with_work else rows
            rows["row_id"] = written + np.arange(len(rows))
            written += len(rows)
            recorder.add("prediction", rows.drop(columns=["lower", "upper"], errors="ignore"), **scope)
            if "lower" in rows:
                ends = rows[["model", "row_id", "lower", "upper"]]
                recorder.add("prediction_interval", ends, method=METHOD, level=level, **scope)
            recorder.add_input(
                rows.filter(["section_id", "origin_date", "origin_value"]).drop_duplicates("section_id")
            )
        left_out = "; ".join(f"{count} {reason}" for reason, count in reasons.most_common())
        if not written:
            raise PavecastError(f"No section can be forecast for {target}. Left out: {left_out or 'none'}.")
    used = " and ".join(dict.fromkeys(str(model.run_id) for model in models))
    log.info("Forecast %s for %d sections with run %s.", target, recorder.input_rows, used)
    if reasons:
        log.warning("Left out, and listed in results.skipped: %s.", left_out)
    return rows_of(recorder.run_id, subject.VIEW, "section_id, date", db)


def _work_on_rows(
    db: Db, target: str, question: Question, work: "Work | None", treatments: "Treatments | None"
) -> Callable[[pd.DataFrame], pd.DataFrame] | None:
    if work is None and treatments is None:
        return None
    from modeling.programme.what_if import forecast_changer

    if work is None or question.run or target == ONSET:
        raise PavecastError(f"--treatments needs --work, and --work goes with neither --run nor {ONSET}.")
    with freshness.current(db) as readable, connect(readable) as con:
        return forecast_changer(con, target, work, treatments, question.level)


def rows_of(run_id: str, view: str, order: str, db: Db) -> str:
    """A query for a finished run's rows in a view."""
    with connect(db) as con:
        if not con.execute(f"from results.run where run_id = {literal(run_id)}").fetchall():
            raise PavecastError(
                f"Run {run_id} is finished and kept, but cannot be stored while another program holds the "
                f"warehouse. Close it there, then read the rows from {view}."
            )
    return f"from {view} where run_id = {literal(run_id)} order by {order}"


def _asked(at: str | os.PathLike[str] | pd.DataFrame) -> pd.DataFrame:
    from warehouse.loading import read_section_dates

    return read_section_dates(at).drop_duplicates()
