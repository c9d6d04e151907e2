"""Storing a plan's scenarios: their work, their yearly totals and their shares."""

import logging
import math

import numpy as np
import pandas as pd

from modeling import store
from modeling.programme.case import Case
from modeling.programme.scenarios import Scenario

log = logging.getLogger("pavecast")

_SHARES = ["good", "fair", "poor", "good_lower", "good_upper", "poor_lower", "poor_upper"]


def add_scenarios(run: store.Recorder, case: Case, scenarios: list[Scenario]) -> None:
    """They are numbered from 1: the best programme for each budget, worst-first for each, and no work."""
    for number, scenario in enumerate(scenarios, 1):
        value, bound = scenario.best.value, scenario.best.bound
        gap = max(bound - value, 0) / max(abs(bound), abs(value), np.finfo(float).tiny)
        log.info(
            "At %s a year, no programme gains over %s%% more than the one found.",
            f"{scenario.budget.mean():,.0f}",
            math.ceil(1e4 * gap) / 100,
        )
        facts = {"strategy": "best", "gap": gap, "least_budget": scenario.least_budget}
        _add(run, case, number, scenario.budget, *case.outcome(scenario.best.choice), facts)
        rival = case.outcome(scenario.worst_first)
        _add(run, case, len(scenarios) + number, scenario.budget, *rival, {"strategy": "worst first"})
    nothing = np.zeros(len(case.roads.years))
    _add(run, case, 2 * len(scenarios) + 1, nothing, pd.DataFrame(), case.no_work, {"strategy": "no work"})


def _add(
    run: store.Recorder,
    case: Case,
    number: int,
    budget: np.ndarray,
    work: pd.DataFrame,
    shares: pd.DataFrame,
    facts: dict[str, object],
) -> None:
    run.add("scenario_work", work, scenario=number)
    work = work.reindex(columns=["year", "cost", "benefit", "lane_km"]).assign(sections=1)
    totals = work.groupby("year")[["cost", "sections", "lane_km"]].sum().reindex(shares.index, fill_value=0)
    if case.roads.sections["lane_km"].isna().all():
        totals["lane_km"] = np.nan
    years = totals.assign(budget=pd.Series(budget, case.roads.years)).join(shares[_SHARES])
    run.add("scenario_year", years.reset_index(), scenario=number)
    whole = {"budget": budget.mean(), "cost": work["cost"].sum(), "benefit": work["benefit"].sum()}
    run.add("scenario", pd.DataFrame([whole | facts]), scenario=number, measure=case.roads.aim.name)
