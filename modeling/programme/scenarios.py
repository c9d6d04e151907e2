"""Solving a case: the best programme for each budget, or for the least budget that meets a target."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from modeling.parallel import each
from modeling.programme.case import Case
from modeling.programme.least_budget import cheapest_plan
from modeling.programme.money import WITH_ROUNDING
from modeling.programme.worst_first import worst_first
from modeling.solving.problem import Solution
from modeling.solving.solver import best
from warehouse.errors import PavecastError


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
    return each(partial(_for_budget, case), budgets, "Budgets" if len(budgets) > 1 else None)


def for_targets(case: Case, confidence: float | None) -> Scenario:
    _refuse_overspent_commitments(case, np.full(len(case.roads.years), np.inf))
    found, bound = cheapest_plan(case, confidence)
    return Scenario(found.budget, found.solution, worst_first(case, found.budget), bound)


def _for_budget(case: Case, budget: np.ndarray) -> Scenario:
    simple = worst_first(case, budget)
    return Scenario(budget, best(case.problem(budget), start=simple), simple)


def _refuse_overspent_commitments(case: Case, budget: np.ndarray) -> None:
    money = case.money
    spent = money.spending(case.committed_choice())
    limits = money.limits(budget).reshape(spent.shape)
    if (spent <= limits * WITH_ROUNDING).all():
        return
    row, year = np.argwhere(spent > limits * WITH_ROUNDING)[0]
    level = (spent[row] / money.per_budget()[: len(budget)]).max()
    when = f"{'up to' if money.carry_over else 'in'} {money.years[year]}"
    raise PavecastError(
        f"The committed work costs {spent[row, year]:,.0f} {when}, "
        f"and {f'[[limit]] {row}' if row else 'the budget'} has {limits[row, year]:,.0f}. "
        f"The least level sum that pays for it is {math.ceil(level / WITH_ROUNDING):,} a year."
    )
