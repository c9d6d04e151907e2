"""Making a plan, step by step, and storing it as a run."""

import logging
from collections.abc import Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd

from modeling import store
from modeling.forecasting.forecasts import rows_of
from modeling.planning import freshness
from modeling.planning.limits import Limits
from modeling.planning.questions import Options
from modeling.programme import reasons, scenarios
from modeling.programme.money import by_year
from modeling.programme.outcomes import add_scenarios
from modeling.programme.preparation import prepare_case, read_network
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
    picked = {"where": where, "good": good, "poor": poor, "max_gap_years": max_gap_years}
    settings = {"rules": rules.model_dump(mode="json", exclude_unset=True), "budget": budgets, **picked}

    with freshness.current(db) as readable:
        [hashes] = sql("from results.outlook_hash", readable).to_dict("records")
        with store.record(db, "plan", name, settings=settings, **hashes) as run:
            roads, actions = read_network(readable, rules, options)
            yearly = [by_year(one, roads.years, "The budget") for one in budgets]
            case = prepare_case(readable, rules, options, roads, actions, committed, targets)
            found = (
                [scenarios.for_targets(case, confidence)] if targets else scenarios.for_budgets(case, yearly)
            )
            add_scenarios(run, case, found)
            for rows in reasons.options(case, found[0].best):
                run.add("plan_option", rows)
            run.add_input(roads.sections[["section_id"]])
            run.settings.update(targets=_spelt(case.goals, confidence), notes=case.notes())

    query = rows_of(run.run_id, "results.plan", "project, section_id", db)
    if out:
        _write(query, run.run_id, out, db, units)
    return sql(query, db, units=units)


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


def _spelt(goals: list[Goal], confidence: float | None) -> list[str]:
    sure = f"with {confidence:.0%} confidence" if confidence else "in expectation"
    firsts = {goal.target: goal.year for goal in reversed(goals)}
    return [
        f"{target} in {'every year from ' * (year < goals[-1].year)}{year}, {sure}"
        for target, year in reversed(firsts.items())
    ]


def _write(query: str, run_id: str, out: File, db: Db, units: System) -> None:
    if Path(out).suffix.lower() == ".xlsx":
        write_workbook(run_id, out, db, units)
    else:
        export_query(query, out, db, units=units)
    log.info("Wrote %s", out)
