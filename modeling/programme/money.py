"""What work costs, and the budgets that it must fit: the rows of the solver's problem."""

from dataclasses import dataclass

import numpy as np

from modeling.programme.appraisal import Appraisal
from modeling.programme.eligibility import sections_where
from modeling.programme.projects import Projects
from modeling.programme.roads import Roads
from modeling.programme.rules import COST_UNITS, Rules
from modeling.solving.aim import SUM_ERROR
from warehouse.errors import PavecastError

Yearly = float | dict[int, float]
# A sum that fits a limit exactly can pass it in its last digits. This is within what the solver allows for that.
WITH_ROUNDING = 1 + SUM_ERROR / 2


@dataclass(frozen=True)
class Money:
    """The rows are the years of the whole budget, and then those of each [[limit]]."""

    years: range
    carry_over: bool
    # [action, year]: the cost of one unit. [action, section]: the units of each section.
    prices: np.ndarray
    units: np.ndarray
    # As in modeling.solving.problem.
    size: np.ndarray
    rate: np.ndarray
    # [limit, year]
    own_limits: np.ndarray

    def limits(self, budget: np.ndarray) -> np.ndarray:
        """The solver's limits, for a budget by year."""
        yearly = np.vstack([budget, self.own_limits])
        return (yearly.cumsum(axis=1) if self.carry_over else yearly).ravel()

    def per_budget(self) -> np.ndarray:
        """How much each limit grows with a level budget."""
        return self.limits(np.ones(len(self.years))) - self.limits(np.zeros(len(self.years)))

    def least_level_budget(self, choice: np.ndarray) -> np.ndarray:
        """By year: the least whole sum that pays for a choice of sequences."""
        years = len(self.years)
        needed = (self.spending(choice)[0] / self.per_budget()[:years]).max()
        return np.full(years, np.ceil(needed / WITH_ROUNDING))

    def spending(self, choice: np.ndarray) -> np.ndarray:
        """[whole budget and each limit, year]: what a choice of sequences uses, summed so far if money carries over."""
        sizes = np.zeros(self.rate.shape[:2])
        np.add.at(sizes, choice, self.size)
        return np.tensordot(sizes, self.rate, axes=2).reshape(-1, len(self.years))

    def sequence_costs(self) -> np.ndarray:
        """[sequence, basis]: the cost over all the years."""
        whole = self.rate[:, :, : len(self.years)]
        return whole[:, :, -1] if self.carry_over else whole.sum(axis=2)


def by_year(budget: Yearly, years: range, owner: str) -> np.ndarray:
    if not isinstance(budget, dict):
        return np.full(len(years), float(budget))
    if lacking := [year for year in years if year not in budget]:
        raise PavecastError(
            f"{owner} has no sum for {lacking[0]}. The plan runs from {years[0]} to {years[-1]}."
        )
    return np.array([budget[year] for year in years], float)


def limits_of(roads: Roads, rules: Rules) -> tuple[np.ndarray, np.ndarray]:
    """For each [[limit]]: its money [limit, year], and the sections that it covers [limit, section]."""
    named = [(f"[[limit]] {number}", limit) for number, limit in enumerate(rules.limit, 1)]
    money = [by_year(limit.budget, roads.years, f"The budget of {name}") for name, limit in named]
    covers = [sections_where(roads, limit.where, name) for name, limit in named]
    return np.reshape(money, (-1, len(roads.years))), np.reshape(covers, (-1, len(roads.sections))).astype(
        bool
    )


def price(
    roads: Roads,
    rules: Rules,
    projects: Projects,
    appraisal: Appraisal,
    limits: tuple[np.ndarray, np.ndarray],
) -> Money:
    """A basis is a unit of cost, within the sections that fall under the same limits."""
    years, treatments, (own_limits, covers) = roads.years, list(rules.treatment.values()), limits
    pers = sorted({str(treatment.per) for treatment in treatments})
    per_of = np.array([pers.index(str(treatment.per)) for treatment in treatments])
    # Rounded, so that a mile stored in metres is a mile again, and fits a budget that is just enough.
    sizes = np.array([roads.sections[COST_UNITS[per][0]] / COST_UNITS[per][1] for per in pers]).round(9)
    prices = np.outer([t.cost for t in treatments], (1 + rules.plan.inflation) ** np.arange(len(years)))

    under = np.vstack([np.ones(len(roads.sections), bool), covers])
    zones, zone_of = np.unique(under, axis=1, return_inverse=True)
    size = np.vstack([projects.total(sizes * (zone_of.ravel() == zone)) for zone in range(zones.shape[1])]).T
    counts = np.array([[True] * len(treatments), *map(rules.covered_by, rules.limit)])
    rate = np.zeros((len(appraisal.sequences), zones.shape[1], len(pers), len(under), len(years)))
    for place, sequence in enumerate(appraisal.sequences):
        for year, action in sequence:
            rate[place, :, per_of[action], :, year] = prices[action, year] * (zones.T & counts[:, action])
    used = (rate.cumsum(axis=-1) if rules.plan.carry_over else rate).reshape(len(rate), size.shape[1], -1)
    return Money(years, rules.plan.carry_over, prices, sizes[per_of], size, used, own_limits)
