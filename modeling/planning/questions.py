"""Ratings, network shares and remaining life: views of the outlook, steered by SQL variables."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import date
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import duckdb

from modeling.planning import freshness, groups
from modeling.planning.limits import Limits, metric_map
from warehouse.attach import Connection, first_row
from warehouse.conversion import in_units
from warehouse.database import Db, connect
from warehouse.days import day
from warehouse.errors import PavecastError
from warehouse.query import Frames, sql
from warehouse.quoting import literal
from warehouse.units import System, us_column_name

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

    from modeling.programme.rules import Treatments
    from modeling.programme.work import Work

log = logging.getLogger("pavecast")

MAX_YEARS = 50
# By question, and by whether it asks what is left out: the view that answers, and the order of its rows.
_VIEWS = {
    ("ratings", False): ("results.rating", "section_id, year, measure"),
    ("ratings", True): ("results.left_out", "section_id, year, measure"),
    ("shares", False): ("results.share", "measure, year"),
    ("shares", True): ("results.share_left_out", "measure, year, sections desc, reason"),
    ("remaining_life", False): ("results.remaining_life", "years, years_lower, section_id"),
    ("remaining_life", True): ("results.life_left_out", "section_id"),
}
_WORK = "curve_with_work"
_USE_WORK = f"set variable work = '{_WORK}';\n"
_COUNTED = "from results.outlook_curve where in_outlook and poor_edge is not null"
_WITH_AREA = (
    "from results.section where area_m2 is not null and run_id in (select run_id from results.outlook_run)"
)


@dataclass(frozen=True)
class Options:
    """The keywords of `ratings`, `shares` and `remaining_life`.

    The outlook starts at `base_date` or `base_year`, by default the network's latest survey, strays aside, and
    runs for `years`. It leaves out sections last surveyed over `max_gap_years` before. `measured` does without
    forecasts.
    `good` and `poor` replace the limits of the measures that they name, as in `poor={"iri": 3.0}`.
    `where` is an SQL condition on results.section_attribute, and `by` groups shares by its columns. Limits and
    conditions are in `units`. `weight` is `lane-length` or `area`. `left_out` asks for what is not counted, and why.
    `work` is a file or frame of section_id, year and treatment: the answer is then for if that work is done. Its
    treatments are those of the file `treatments`, or else of the latest plan, or kinds of recorded work.
    """

    measure: str | None = None
    base_year: int | None = None
    base_date: str | int | date | None = None
    years: int | None = None
    max_gap_years: int | None = None
    measured: bool = False
    good: Limits = None
    poor: Limits = None
    where: str | None = None
    by: str | Sequence[str] | None = None
    weight: str = "lane-length"
    left_out: bool = False
    work: "Work | None" = None
    treatments: "Treatments | None" = None
    units: System = "metric"


def ratings(db: Db = None, **options: Any) -> "pd.DataFrame":
    """Good, Fair or Poor and the probability of Poor, by section, year and measure. See `Options`."""
    return _frame("ratings", db, Options(**options))


def shares(db: Db = None, **options: Any) -> "pd.DataFrame":
    """The share of the network in each class by calendar year, measured and then forecast. See `Options`."""
    return _frame("shares", db, Options(**options))


def remaining_life(db: Db = None, **options: Any) -> "pd.DataFrame":
    """Years until a section's first measure turns Poor, with a 90% range. See `Options`."""
    return _frame("remaining_life", db, Options(**options))


@contextmanager
def asking(question: str, db: Db, options: Options) -> Iterator[tuple[str, Db, Frames]]:
    """The SQL that answers a question, the up-to-date warehouse to run it on, and the tables that it reads besides."""
    by = groups.names(options.by)
    if by and question != "shares":
        raise PavecastError("Only shares can be grouped. Pick sections with `where`.")
    if options.work is None and options.treatments is not None:
        raise PavecastError("--treatments defines the treatments of --work. Give that too.")
    if options.work is not None and options.measured:
        raise PavecastError("What work does is a forecast, so --work cannot go with --measured.")
    with connect(db) as con:
        script = _script(con, options)
    with freshness.current(db) as readable:
        with _steered(readable, script, options.units) as con:
            refuse_and_describe(con, question, options)
            curves = None if options.work is None else _curves_with_work(con, question, options)
        frames = None if curves is None else {_WORK: curves}
        yield script + _USE_WORK * bool(frames) + _query(question, options, by), readable, frames


def steered(db: Db, options: Options) -> AbstractContextManager[Connection]:
    """A connection on which the views of the outlook follow the options. It reads in metric units."""
    with connect(db) as con:
        return _steered(db, _script(con, options), options.units)


def shares_with(
    db: Db, options: Options, curves: "pa.Table | None", confidence: float | None = None
) -> "pd.DataFrame":
    """results.share, with curves that have work in them. With a `confidence`, each end of a range holds with that."""
    with steered(db, options) as con:
        if curves is not None:
            con.register(_WORK, curves)
            con.execute(_USE_WORK)
        if confidence:
            con.execute(f"set variable range_z = {NormalDist().inv_cdf(confidence)}")
        return con.execute("from results.share order by year").df()


def refuse_and_describe(con: Connection, question: str, options: Options) -> None:
    """Refuse a question that has no answer. Of another, say where it starts and what it lacks."""
    _refuse_what_has_no_answer(con, question, options, groups.names(options.by))
    _describe_start(con, options, hint=question != "plan" and not options.left_out)
    if not options.measured:
        _warn_of_missing_forecasts(con)
        _warn_of_priors(con)


def _frame(question: str, db: Db, options: Options) -> "pd.DataFrame":
    with asking(question, db, options) as (query, readable, frames):
        return sql(query, readable, units=options.units, frames=frames)


def _script(con: Connection, options: Options) -> str:
    return _variables(con, options) + groups.script(
        con, groups.names(options.by), options.where, options.units
    )


@contextmanager
def _steered(db: Db, script: str, units: System) -> Iterator[Connection]:
    with connect(db) as con:
        try:
            with in_units(con, script, units):
                con.execute(script or "select 1")
        except duckdb.Error as error:
            raise PavecastError(f"Cannot pick the sections. {error}") from None
        yield con


def _curves_with_work(con: Connection, question: str, options: Options) -> "pa.Table | None":
    from modeling.programme.what_if import curves_with_work

    years = MAX_YEARS if question == "remaining_life" else "years"
    [(last_year,)] = con.execute(f"select base_year + {years} from results.outlook").fetchall()
    asked = {
        measure for (measure,) in con.execute("select distinct measure from results.threshold").fetchall()
    }
    assert options.work is not None
    return curves_with_work(con, options.work, options.treatments, asked, last_year)


def _variables(con: Connection, options: Options) -> str:
    if options.base_year is not None and options.base_date is not None:
        raise PavecastError("Give a base year or a base date, not both.")
    if options.weight not in ("lane-length", "area"):
        raise PavecastError(f"There is no weight {options.weight!r}. Choose lane-length or area.")
    for name, span in (("years", options.years), ("max_gap_years", options.max_gap_years)):
        if span is not None and not 0 <= span <= MAX_YEARS:
            raise PavecastError(f"{name} must be from 0 to {MAX_YEARS}.")
    known = ["overall", *(name for (name,) in con.execute("select measure from core.measure").fetchall())]
    if options.measure and options.measure.lower() not in known:
        raise PavecastError(f"There is no measure {options.measure!r}. Choose from {', '.join(known)}.")
    variables = {
        "base_year": options.base_year and int(options.base_year),
        "base_date": None if options.base_date is None else f"date '{day(options.base_date)}'",
        "years": options.years and int(options.years),
        "max_gap_years": options.max_gap_years and int(options.max_gap_years),
        "measured": "true" if options.measured else None,
        "good": metric_map(con, "good", options.good, options.units),
        "poor": metric_map(con, "poor", options.poor, options.units),
        "measure": options.measure and literal(options.measure.lower()),
        "weight": "'area'" if options.weight == "area" else None,
    }
    return "".join(
        f"set variable {name} = {value};\n" for name, value in variables.items() if value is not None
    )


def _query(question: str, options: Options, by: list[str]) -> str:
    view, order = _VIEWS[question, options.left_out]
    if question == "remaining_life" or view == "results.rating":
        return f"from {view} order by {order}"
    areas = ["area_m2"] if options.left_out else ["area_m2", "area_m2_left_out"]
    shown = [us_column_name(name, "m2") for name in areas] if options.units == "us" else areas
    unwanted = "" if options.weight == "area" else f" exclude ({', '.join(shown)})"
    return groups.labelled(f"select *{unwanted} from {view}", by, order)


def _refuse_what_has_no_answer(con: Connection, question: str, options: Options, by: list[str]) -> None:
    def finds(query: str) -> bool:
        return bool(con.execute(f"{query} limit 1").fetchall())

    measure = (options.measure or "").lower()
    if crossed := first_row(
        con, "select measure from results.threshold where sign * good > sign * poor limit 1"
    ):
        raise PavecastError(
            f"The Good limit of {crossed[0]} is worse than its Poor limit. Give both, in order."
        )
    if options.where is not None and not finds(f"from {groups.TABLE}"):
        raise PavecastError(f"No section meets the condition {options.where}")
    for name in by:
        if not finds(f"from {groups.TABLE} where labels[{literal(name)}] is not null"):
            raise PavecastError(f"No section has a {name}. Map it, and load the sections again.")
    if options.weight == "area" and not finds(_WITH_AREA):
        raise PavecastError("No section has an area. Map width_m or area_m2, and load the sections again.")
    if question == "remaining_life" and not finds("from results.outlook_curve where quantiles is not null"):
        wanted = "iri" if measure in ("", "overall") else measure
        raise PavecastError(f"Remaining life needs a forecast. Run `pavecast train {wanted}`.")
    if measure and not finds("from results.threshold"):
        raise PavecastError(
            f"{measure} has no limits. Give them, as in --good {measure}=3 --poor {measure}=2."
        )
    if finds("from results.outlook_year"):
        return
    if measure == "overall":
        raise PavecastError(
            "An overall rating needs surveys of iri and cracking, with rutting on asphalt and faulting on "
            "jointed concrete. No surface here has them all."
        )
    if measure == "d0":
        raise PavecastError("d0 is rated only once it is trained. Run `pavecast train d0`.")
    raise PavecastError(
        f"There is no survey of {measure or 'a measure that has limits'} to rate. "
        "Load some, or give limits with --good and --poor."
    )


def _describe_start(con: Connection, options: Options, hint: bool) -> None:
    [(base, gap, total)] = con.execute(
        "select base_date, max_gap_years, (select count(*) from results.network) from results.outlook"
    ).fetchall()
    [(known, surveyed_later)] = con.execute(f"""
        select count(distinct section_id), count(distinct section_id) filter (year(survey_date) > year(base_date))
        {_COUNTED}""").fetchall()
    if not known and not options.left_out:
        raise PavecastError(
            f"No section was surveyed in the {gap} years up to {base}. "
            "Choose another base, or raise --max-gap-years. --left-out gives each section's reason."
        )
    message = f"Base date {base}. {known} of {total} sections are known since {base.year - gap}"
    message += f", {surveyed_later} of them from surveys after {base.year}." if surveyed_later else "."
    if hint:
        message += " --left-out lists what is not counted, and why."
    log.info(message)


def _warn_of_priors(con: Connection) -> None:
    query = f"select measure, count(distinct section_id) {_COUNTED} and horizon_years = 0 group by all order by all"
    for measure, count in con.execute(query).fetchall():
        log.warning(
            "The %s of %d sections is forecast from a prior, not from a trained model.", measure, count
        )


def _warn_of_missing_forecasts(con: Connection) -> None:
    trained = {measure for (measure,) in con.execute("select target from results.chosen_run").fetchall()}
    gaps = con.execute(f"""
        select reason, count(distinct section_id), list(distinct measure)
        {_COUNTED} and reason is not null group by reason order by reason""").fetchall()
    if untrained := sorted({measure for _, _, measures in gaps for measure in measures} - trained):
        log.warning("Not trained, so not forecast: %s.", ", ".join(untrained))
    for reason, count, measures in gaps:
        if trained.intersection(measures):
            log.warning("No forecast for %d sections: %s.", count, reason)
