"""Making a plan, step by step, and storing it as a run."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from modeling import store
from modeling.forecasting.forecasts import rows_of
from modeling.planning import freshness
from modeling.planning.limits import Limits
from modeling.planning.questions import Options, refuse_and_describe, shares_with, steered
from modeling.programme import reasons, scenarios
from modeling.programme.actions import actions_of, tell_sources
from modeling.programme.appraisal import NO_GAIN, appraise
from modeling.programme.case import Case
from modeling.programme.commitments import commitments
from modeling.programme.eligibility import Eligibility
from modeling.programme.future import sources_used
from modeling.programme.money import by_year, limits_of, price
from modeling.programme.outcomes import add_scenarios
from modeling.programme.projects import USUAL_LEAST_M, join_sections
from modeling.programme.roads import Roads, read_roads
from modeling.programme.rules import Rules, Treatments, read_rules
from modeling.programme.targets import Goal, Target
from modeling.programme.work import Work
from modeling.programme.workbook import write_workbook
from warehouse.database import Db
from warehouse.errors import PavecastError
from warehouse.export import export_query, writable
from warehouse.files import File
from warehouse.query import sql
from warehouse.units import System, check_units

log = logging.getLogger("pavecast")

Budget = float | Mapping[int, float]
MAX_BUDGETS = 20


def plan(
    treatments: Treatments,
    db: Db = None,
    *,
    budget: Budget | Sequence[Budget] | None = None,
    target: str | Sequence[str] | None = None,
    confidence: float | None = None,
    years: int | None = None,
    start_year: int | None = None,
    measure: str | None = None,
    weight: str | None = None,
    committed: Work | None = None,
    where: str | None = None,
    good: Limits = None,
    poor: Limits = None,
    max_gap_years: int | None = None,
    name: str = "plan",
    out: File | None = None,
    units: System = "metric",
) -> pd.DataFrame:
    """Choose the treatments of every section, across all years at once. Stores the plan, and returns its work.

    `treatments` is a TOML file, or a dict of the same. `years` and the like replace the settings under its [plan].
    `budget` is for each year: a sum, {year: sum}, or a list of those to compare, of which the first is the plan.
    `target`, such as "poor<=5%", finds the least level budget that meets it, in expectation or with a `confidence`.
    `committed` is a file or frame of section_id, year and treatment. `where` to `max_gap_years` are as in `shares`.
    results.plan_year has the plan's spending and shares, and results.scenario_outcome compares the budgets.
    """
    check_units(units)
    rules = read_rules(treatments, years=years, start_year=start_year, measure=measure, weight=weight)
    targets = [Target.read(text) for text in ([target] if isinstance(target, str) else target or [])]
    budgets = _budgets(treatments, rules, budget, targets, confidence)
    if out:
        writable(out, db, [given for given in (treatments, committed) if isinstance(given, str | Path)])
    share_weight = "area" if rules.plan.weight == "area" else "lane-length"
    options = Options(
        where=where, good=good, poor=poor, max_gap_years=max_gap_years, weight=share_weight, units=units
    )
    asked = {
        "budget": budgets,
        "target": target,
        "confidence": confidence,
        "where": where,
        "good": good,
        "poor": poor,
    }
    settings = {
        "rules": rules.model_dump(mode="json", exclude_unset=True),
        "max_gap_years": max_gap_years,
        **asked,
    }

    with freshness.current(db) as readable:
        with steered(readable, options) as con:
            refuse_and_describe(con, "plan", options)
            [facts] = con.execute(_HASHES).df().to_dict("records")
            roads = read_roads(con, readable, rules)
            measures = [track.measure for track in roads.outlook.future.tracks.values()]
            actions = actions_of(con, rules.treatment, measures, rules.units)
        options = replace(options, measure=roads.aim.name, years=roads.years[-1] - roads.base_year)
        with store.record(db, "plan", name, target=roads.aim.name, settings=settings, **facts) as run:
            yearly = [by_year(one, roads.years, "The budget") for one in budgets]
            eligibility, limits = Eligibility(roads, rules), limits_of(roads, rules)
            decided = commitments(roads, rules, committed)
            no_work = shares_with(readable, options, None).set_index("year")
            goals = _goals(targets, roads, no_work)

            least = rules.plan.min_project_length
            projects = join_sections(roads, decided, least.to("m") if least else USUAL_LEAST_M)
            appraisal = appraise(roads, rules, eligibility, actions, projects, decided, goals)
            money = price(roads, rules, projects, appraisal, limits)
            case = Case(readable, options, roads, actions, projects, decided, appraisal, money)
            _describe(case, eligibility.whens)

            found = (
                [scenarios.for_targets(case, goals, no_work, confidence)]
                if goals
                else scenarios.for_budgets(case, yearly)
            )
            add_scenarios(run, case, found, no_work)
            for rows in reasons.options(case, eligibility.whens, found[0].best):
                run.add("plan_option", rows)
            run.add_input(roads.sections[["section_id"]])
            run.settings["goals"] = _spelt(goals, confidence)

    query = rows_of(run.run_id, "results.plan", "year, project, begin_m", db)
    if out:
        _write(query, run.run_id, out, db, units)
    return sql(query, db, units=units)


# As results.plan_run compares them.
_HASHES = """
    select max(record_hash) as record_hash, md5(string_agg(model_hash, '' order by measure)) as model_hash
    from results.freshness"""


def _budgets(
    treatments: Treatments, rules: Rules, given: Any, targets: list[Target], confidence: float | None
) -> list[float | dict[int, float]]:
    """The budgets to compare, which are none for a target. What cannot be planned for is refused."""
    if not rules.treatment:
        raise PavecastError("There are no treatments to plan with. `pavecast treatments` drafts some.")
    for name, treatment in rules.treatment.items():
        if treatment.cost is None or treatment.per is None:
            raise PavecastError(
                f'The treatment {name} needs a cost, and what that is per, as in per = "lane-mi".'
            )
    if confidence is not None and not (targets and 0.5 <= confidence <= 0.99):
        raise PavecastError("--confidence goes with --target, and is from 0.5 to 0.99.")
    if targets and given is not None:
        raise PavecastError("Give a budget or a target, not both. A target finds its own budget.")
    if targets:
        return []
    several = [given] if given is None or isinstance(given, Real | Mapping | str) else list(given)
    if len(several) > MAX_BUDGETS:
        raise PavecastError(f"One plan compares at most {MAX_BUDGETS} budgets.")
    budgets = [read_rules(treatments, budget=one).plan.budget for one in several or [None]]
    if None in budgets:
        raise PavecastError(
            'Give a yearly budget, as in --budget 250e6, or a target, as in --target "poor<=5%".'
        )
    return [one for one in budgets if one is not None]


def _goals(targets: list[Target], roads: Roads, no_work: pd.DataFrame) -> list[Goal]:
    now = no_work.loc[roads.base_year]
    if any(no_work[target.share].isna().all() for target in targets):
        raise PavecastError(
            f"{roads.aim.name} has no limit of Good. Give one, as in --good {roads.aim.name}=3."
        )
    return [goal for target in targets for goal in target.goals(roads.years, now[target.share])]


def _spelt(goals: list[Goal], confidence: float | None) -> list[str]:
    sure = f"with {confidence:.0%} confidence" if confidence else "in expectation"
    firsts = {goal.target: goal.year for goal in reversed(goals)}
    return [
        f"{target} in {'every year from ' * (year < goals[-1].year)}{year}, {sure}"
        for target, year in reversed(firsts.items())
    ]


def _describe(case: Case, whens: list[str]) -> None:
    roads, is_open = case.roads, case.projects.closed_because == ""
    log.info(
        "Planning %d to %d for %s: %d sections in %d stretches, and %d sequences of treatments.",
        *(roads.years[0], roads.years[-1], roads.aim.name),
        *(
            is_open.sum(),
            len(np.unique(case.projects.of_section[is_open])),
            len(case.appraisal.sequences) - 1,
        ),
    )
    for reason, count in pd.Series(case.projects.closed_because[~is_open]).value_counts().items():
        log.warning("%d sections can get only committed work. For each: %s.", count, reason)
    network = roads.outlook.future.during(roads.years[-1], roads.years.stop)
    tell_sources(source for action in case.actions for source in sources_used(action, network))
    used = {action for sequence in case.appraisal.sequences for _, action in sequence}
    for place, action in enumerate(case.actions):
        if place not in used and case.appraisal.obstacle[place].max() < NO_GAIN:
            log.warning(
                "%s is allowed nowhere. Check its rule, and the file's units: %s", action.name, whens[place]
            )
        elif place not in used:
            log.warning("%s improves %s nowhere that it is allowed.", action.name, roads.aim.name)


def _write(query: str, run_id: str, out: File, db: Db, units: System) -> None:
    if Path(out).suffix.lower() == ".xlsx":
        write_workbook(run_id, out, db, units)
    else:
        export_query(query, out, db, units=units)
    log.info("Wrote %s", out)
