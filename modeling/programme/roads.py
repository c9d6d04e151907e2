"""The network as a plan sees it: its sections' sizes and attributes, their future, and what the plan aims at."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from modeling.forecasting.marts import Batches
from modeling.planning import groups
from modeling.programme.curves import Outlook, forecast_measures, read_outlook
from modeling.programme.future import SURFACING, Future
from modeling.programme.rules import COST_UNITS, Rules
from warehouse.attach import Connection
from warehouse.conversion import in_units, unit_of
from warehouse.database import Db
from warehouse.errors import PavecastError

log = logging.getLogger("pavecast")

OVERALL = "overall"
# results.network gives a section of unknown area this width for each lane.
LANE_M = 3.66
# Shares reach 50 years from a survey, which may be some years older than the base year.
LATEST_END = 40

# What a rule can ask about a section's forecast state, besides the measures.
STATE = (
    "year",
    "surface",
    "surface_age_years",
    "years_since_work",
    "condition",
    "probability_poor",
    "failed",
)

_SECTIONS = """
    select
        section_id, n.lane_km, n.lane_km / coalesce(s.lanes, 1) as length_km, n.area_m2, 1.0::double as one,
        n.weight as share_weight, s.lanes, s.length_m, s.area_m2 as own_area_m2
    from results.network as n inner join results.section as s using (section_id)
    where s.run_id in (select run_id from results.outlook_run)"""
_COUNTED = """
    select measure, count(*) from results.outlook_curve
    where until_year is null and in_outlook and quantiles is not null and poor_edge is not null
    group by measure
    union all
    select 'overall', count(*) from (
        select section_id from results.outlook_curve
        where until_year is null and in_outlook and quantiles is not null and measures_needed is not null
            and surface_type in (select surface_type from results.rated_measure where measure = 'overall')
        group by section_id, surface_type having count(*) = max(measures_needed)
    )"""
_HISTORY = f"""
    with surfaces as (
        select section_id, year(arg_max_null(surface_date, construction_no)) as surface_year
        from core.period where coalesce(start_date <= current_date, true) group by section_id
    ),
    work as (
        select section_id, year(max(treatment_date)) as work_year from mart.repair
        where work_class in {SURFACING} group by section_id
    ),
    traffic as (
        select section_id, arg_max(trucks_per_day, year) as trucks_per_day from core.traffic_year group by section_id
    )
    select section_id, surface_year, work_year, coalesce(traffic.trucks_per_day, own.trucks_per_day) as trucks_per_day,
        own.route, own.begin_m, own.end_m
    from chosen_section
    left join surfaces using (section_id)
    left join work using (section_id)
    left join traffic using (section_id)
    left join core.agency_section as own using (section_id)"""


@dataclass(frozen=True)
class Aim:
    """What a plan makes least: the expected years out of Good, with Poor counting several times."""

    name: str
    measures: list[str]
    poor_counts: float

    @property
    def shown(self) -> str:
        """The measure whose readings stand for the condition."""
        return "iri" if self.name == OVERALL else self.name

    def chances(self, future: Future) -> tuple[np.ndarray, np.ndarray]:
        """[year, section]: the probabilities of Good and of Poor. Overall is the rule of results.verdict."""
        goods, poors = zip(*(future.tracks[name].chances() for name in self.measures), strict=True)
        if self.name != OVERALL:
            # With no limit of Good, all that is not Poor is as good as can be.
            return np.minimum(goods[0], 1 - poors[0]), poors[0]
        none, one = np.ones_like(poors[0]), np.zeros_like(poors[0])
        for poor in poors:
            none, one = none * (1 - poor), one * (1 - poor) + none * poor
        return reduce(np.multiply, goods), np.maximum(1 - none - one, 0)

    def loss(self, good: np.ndarray, poor: np.ndarray) -> np.ndarray:
        return 1 - good + np.float32(self.poor_counts - 1) * poor

    def ratings(self, future: Future) -> np.ndarray:
        """[year, section]: 0, 1 or 2 as the forecast is Good, Fair or Poor."""
        all_good, poors = True, 0
        for track in (future.tracks[name] for name in self.measures):
            good, poor = track.classes()
            all_good, poors = all_good & (good | np.isnan(track.edges[1])), poors + poor
        return np.where(poors >= (2 if self.name == OVERALL else 1), 2, np.where(all_good, 0, 1))


@dataclass(frozen=True)
class Roads:
    """The sections, in order along their routes."""

    base_year: int
    years: range
    aim: Aim
    # The columns of _SECTIONS and _HISTORY; `counted` by the aim's shares; and the `weight` of a year in Good.
    sections: pd.DataFrame
    # What conditions can name, and the factors that put each measure's readings in their units.
    attributes: pd.DataFrame
    factors: dict[str, float]
    # It starts in the year before the plan.
    outlook: Outlook
    # What a year counts for, from the plan's first to the last whose benefit is counted.
    year_weights: np.ndarray
    # What had to be assumed for want of records, in sentences.
    assumed: list[str]


def read_roads(con: Connection, db: Db, rules: Rules) -> Roads:
    """`con` has the variables that pick the sections and set their limits."""
    settings, measures = rules.plan, forecast_measures(con)
    aim = _aim(con, rules)
    [(base_year,)] = con.execute("select base_year from results.outlook").fetchall()
    years = _plan_years(rules, base_year)

    sections = con.execute(_SECTIONS).df()
    sections = sections.merge(_history(db, sections["section_id"]), on="section_id")
    sections = sections.sort_values(["route", "begin_m", "section_id"], ignore_index=True)
    assumed = _assumed_sizes(sections, rules)
    # Only the aim is followed beyond the plan. The other measures serve the rules.
    ends = {
        measure: years.stop + settings.years_after * (measure.name in aim.measures) for measure in measures
    }
    spans = {measure: range(years.start - 1, end) for measure, end in ends.items()}
    outlook = read_outlook(con, sections["section_id"], spans)
    outlook.future.surface_year[:] = sections["surface_year"].to_numpy(float, na_value=np.nan)
    outlook.future.work_year[:] = sections["work_year"].to_numpy(float, na_value=np.nan)
    sections["counted"] = _counted(outlook, aim)
    sections["weight"] = _weights(sections, settings.weight) * sections["counted"]

    factors = {measure.name: unit_of(con, measure.name, rules.units).factor for measure in measures}
    year_weights = (1 + settings.discount) ** -np.arange(len(years) + settings.years_after, dtype=np.float32)
    attributes = _attributes(con, rules).set_index("section_id", drop=False).loc[sections["section_id"]]
    return Roads(
        base_year,
        years,
        aim,
        sections,
        attributes.reset_index(drop=True),
        factors,
        outlook,
        year_weights,
        assumed,
    )


def _aim(con: Connection, rules: Rules) -> Aim:
    """By default the federal rule, if it rates half of what one measure does; else the most widely forecast one."""
    counts = {name: count for name, count in con.execute(_COUNTED).fetchall() if count}
    if not counts:
        raise PavecastError(
            "A plan needs the forecast of a measure that has limits, on sections surveyed lately. "
            "Run `pavecast train MEASURE`; `pavecast shares --left-out` tells why sections are not counted."
        )
    most = max(counts.values())
    usual = [name for name in (OVERALL, "iri") if 2 * counts.get(name, 0) >= most]
    name = (rules.plan.measure or "").lower() or [*usual, *sorted(n for n in counts if counts[n] == most)][0]
    if name not in counts:
        raise PavecastError(
            f"A plan cannot aim at {name}: no section has both limits and a forecast of it. "
            f"Train it and give it limits, or choose from {', '.join(sorted(counts))}."
        )
    federal = "select distinct measure from results.threshold where in_overall order by all"
    parts = (
        [part for (part,) in con.execute(federal).fetchall() if part in counts] if name == OVERALL else [name]
    )
    return Aim(name, parts, rules.plan.poor_counts)


def _plan_years(rules: Rules, base_year: int) -> range:
    first = base_year + 1 if rules.plan.start_year is None else rules.plan.start_year
    if first <= base_year:
        raise PavecastError(
            f"The network was last surveyed in {base_year}, so a plan starts in {base_year + 1} or later."
        )
    if first + rules.plan.years - 1 > base_year + LATEST_END:
        raise PavecastError(
            f"A plan ends by {base_year + LATEST_END}, {LATEST_END} years after the latest survey."
        )
    return range(first, first + rules.plan.years)


def _history(db: Db, section_ids: pd.Series) -> pd.DataFrame:
    batches, parts = Batches(db, [], section_ids), []
    for part in batches.parts:
        with batches.open(part) as batch:
            parts.append(batch.frame(_HISTORY))
    return pd.concat(parts)


def words_in(conditions: Iterable[str | None]) -> set[str]:
    return set(re.findall(r"\w+", " ".join(filter(None, conditions)).lower()))


def _attributes(con: Connection, rules: Rules) -> pd.DataFrame:
    """Only those that some condition may name."""
    of_state = words_in(
        [*(one.when for one in rules.treatment.values()), *(one.where for one in rules.forbidden)]
    )
    of_section = words_in([*(one.where for one in rules.limit), *(one.where for one in rules.committed)])
    words = {"section_id", *of_section, *of_state.difference(STATE)}
    columns = {name: value for name, value in groups.columns(con, rules.units).items() if name in words}
    if list(columns) == ["section_id"]:
        return con.execute("select section_id from results.network").df()
    query = groups.selection(columns)
    with in_units(con, query, rules.units):
        return con.sql(query).to_arrow_table().to_pandas(types_mapper=pd.ArrowDtype)


def _counted(outlook: Outlook, aim: Aim) -> pd.Series:
    """Whether the aim's shares count each section in the years ahead."""
    states = [outlook.states[name] for name in aim.measures]
    rated = sum(state["in_outlook"].eq(True) & state["poor_edge"].notna() for state in states)
    return rated == (outlook.states[aim.shown]["measures_needed"] if aim.name == OVERALL else 1)


def _weights(sections: pd.DataFrame, weight: str) -> pd.Series:
    """In kilometres of an average lane."""
    lane_km = sections["lane_km"].fillna(sections["lanes"]).fillna(1)
    if weight == "area":
        if sections["own_area_m2"].isna().all():
            raise PavecastError(
                "No section has an area. Map width_m or area_m2, and load the sections again."
            )
        return sections["area_m2"].fillna(0) / LANE_M / 1000
    if weight == "lane-length":
        return lane_km
    trucks = sections["trucks_per_day"].astype(float)
    if not trucks.max() > 0:
        raise PavecastError("No section has traffic to weight by. Map trucks_per_day, and load it again.")
    if unknown := (trucks.isna() & sections["counted"]).sum():
        log.warning("%d sections have no traffic on record, and get the median.", unknown)
    trucks = trucks.fillna(trucks.median())
    return lane_km * trucks / np.average(trucks, weights=lane_km)


def _assumed_sizes(sections: pd.DataFrame, rules: Rules) -> list[str]:
    """Costs rest on sizes, so what had to be assumed is said."""
    needed = {COST_UNITS[treatment.per or "section"][0] for treatment in rules.treatment.values()}
    if sections[list(needed)].isna().any(axis=None):
        raise PavecastError(
            'Some sections have no size to be costed by. Map length_m, or give costs per = "section".'
        )
    lacks_area = sections["own_area_m2"].isna() & ("area_m2" in needed)
    assumed = {
        "length on record, and are costed at the mean length": sections["length_m"].isna()
        & (lacks_area | bool(needed & {"lane_km", "length_km"})),
        "lanes on record, and are costed as one lane": sections["lanes"].isna() & ("lane_km" in needed),
        f"area on record, and are costed at {LANE_M} m a lane": lacks_area,
    }
    counts = {what: lacking.sum() for what, lacking in assumed.items()}
    return [
        f"{count:,} of {len(sections):,} sections have no {what}." for what, count in counts.items() if count
    ]
