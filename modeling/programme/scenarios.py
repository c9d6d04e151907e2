"""Solving a case: the best programme for each budget, or for the least budget that meets a target."""

import logging
import math
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from modeling.parallel import each
from modeling.programme.case import Case
from modeling.programme.targets import Goal
from modeling.programme.worst_first import worst_first
from modeling.solving.problem import Infeasible, Solution
from modeling.solving.solver import best, least_budget
from warehouse.errors import PavecastError

log = logging.getLogger("pavecast")

# The solver works in single precision, so it aims this far inside a target.
MARGIN = 1e-6
# With a confidence, the range is known only once a programme is. So the aim is moved and the plan made again, until the
# range's end is within this share of the target's.
CLOSE, TRIES = 0.02, 8


class Scenario(NamedTuple):
    # By year.
    budget: np.ndarray
    best: Solution
    worst_first: np.ndarray
    # For a target: no level budget below this can meet it.
    least_budget: float | None = None


def for_budgets(case: Case, budgets: list[np.ndarray]) -> list[Scenario]:
    for budget in budgets:
        _refuse_overspent_commitments(case, budget)
    # A cluster's workers need no warehouse: a case holds all that the solver reads.
    return each(partial(_for_budget, case), budgets, "Solving")


def for_targets(case: Case, goals: list[Goal], no_work: pd.DataFrame, confidence: float | None) -> Scenario:
    """`no_work` has the shares by year if nothing is done."""
    years, sections = case.roads.years, case.roads.sections
    _refuse_overspent_commitments(case, np.full(len(years), np.inf))
    weight = sections.loc[sections["counted"], "share_weight"].sum()
    allowed = np.array([goal.target.against(goal.target.limit) for goal in goals])
    # Of the limits, those of the whole budget grow with it.
    per_budget = case.money.limits(np.ones(len(years))) - case.money.limits(np.zeros(len(years)))
    aim, bound, found = allowed - MARGIN, None, None
    for _ in range(TRIES):
        most_load = list(weight * (aim - _against(goals, no_work)))
        try:
            cheapest = least_budget(case.problem(np.zeros(len(years)), most_load), per_budget)
        except Infeasible as nearest:
            if found:
                break
            aim = _aim_within_reach(case, goals, nearest.choice, allowed, confidence)
            continue
        bound = cheapest.bound if bound is None else bound
        budget = np.full(len(years), float(math.ceil(cheapest.value)))
        solution = best(case.problem(budget, most_load), start=cheapest.choice)
        _, shares = case.outcome(solution.choice, confidence)
        judged = _against(goals, shares, at_worst=confidence is not None)
        if (judged <= allowed).all():
            found = (budget, solution) if found is None or budget[0] < found[0][0] else found
            if confidence is None or not budget[0] or (judged >= (1 - CLOSE) * allowed).any():
                break
        room = allowed * (1 - CLOSE / 4 * (confidence is not None)) / np.maximum(judged, MARGIN)
        aim = np.minimum(_against(goals, shares) * room, allowed) - MARGIN
    if found is None:
        raise PavecastError(
            f"No programme that meets the target was found in {TRIES} tries. Ease it a little."
        )
    return Scenario(*found, worst_first(case, found[0]), bound)


def _for_budget(case: Case, budget: np.ndarray) -> Scenario:
    simple = worst_first(case, budget)
    return Scenario(budget, best(case.problem(budget), start=simple), simple)


def _against(goals: list[Goal], shares: pd.DataFrame, at_worst: bool = False) -> np.ndarray:
    """The share of the network that counts against each goal: the expected one, or that at the end of its range."""
    ends = {"poor": "poor_upper", "good": "good_lower"} if at_worst else {"poor": "poor", "good": "good"}
    return np.array([target.against(shares.loc[year, ends[target.share]]) for target, year in goals])


def _aim_within_reach(
    case: Case, goals: list[Goal], nearest: np.ndarray, allowed: np.ndarray, confidence: float | None
) -> np.ndarray:
    """The shares of the `nearest` programme, if they meet the goals after all. Else the target is refused."""
    _, shares = case.outcome(nearest, confidence)
    judged = _against(goals, shares, at_worst=confidence is not None)
    if (judged <= allowed).all():
        return _against(goals, shares) + MARGIN
    place = (judged - allowed).argmax()
    target, year = goals[place]
    # Rounded away from the target, so that asking for it succeeds.
    reached = target.against(math.ceil(1000 * judged[place]) / 1000)
    sure = f" with {confidence:.0%} confidence" if confidence else ""
    raise PavecastError(
        f"No budget gives {target} in {year}{sure}, with these treatments and rules. "
        f"The nearest that is possible is {reached:.1%}."
    )


def _refuse_overspent_commitments(case: Case, budget: np.ndarray) -> None:
    money = case.money
    spent = money.spending(case.committed_choice())
    limits = money.limits(budget).reshape(spent.shape)
    if (spent <= limits).all():
        return
    row, year = np.argwhere(spent > limits)[0]
    level = (spent[row] / (np.arange(1, len(budget) + 1) if money.carry_over else 1)).max()
    when = f"{'up to' if money.carry_over else 'in'} {money.years[year]}"
    raise PavecastError(
        f"The committed work costs {spent[row, year]:,.0f} {when}, "
        f"and {f'[[limit]] {row}' if row else 'the budget'} has {limits[row, year]:,.0f}. "
        f"The least level sum that pays for it is {math.ceil(level):,} a year."
    )
