"""The rule that a plan is compared with: each year, repair the worst roads until the money is gone.

It keeps the same rules, and is given its best shot: of the treatments allowed, a road gets the new surface that gains
most for its cost, and a lighter one only if no new surface is allowed.
"""

import numpy as np

from modeling.effects.catalogue import NEW_SURFACES
from modeling.evaluation.quantiles import MEDIAN
from modeling.programme.case import Case
from modeling.programme.future import Future
from modeling.programme.money import WITH_ROUNDING


def worst_first(case: Case, budget: np.ndarray) -> np.ndarray:
    """Each project's sequence, for a budget by year."""
    money, choice = case.money, case.committed_choice()
    left = money.limits(budget) * WITH_ROUNDING - money.spending(choice).ravel()
    future = case.roads.outlook.future.pick(np.arange(len(case.roads.sections)))
    lays_surface = np.array([action.treatment.work_class in NEW_SURFACES for action in case.actions])
    for year, calendar_year in enumerate(case.roads.years):
        longer, gain, cost = one_more_treatment(case, choice, year)
        preferred = (gain > 0) & (lays_surface | ~(gain[:, lays_surface] > 0).any(axis=1, keepdims=True))
        wanted = longer[np.arange(len(choice)), np.where(preferred, gain / cost, -np.inf).argmax(axis=1)]
        order = _from_the_worst(case, future.during(calendar_year, calendar_year + 1))
        for project in order[preferred.any(axis=1)[order]]:
            needed = money.size[project] @ (money.rate[wanted[project]] - money.rate[choice[project]])
            if (needed <= np.maximum(left, 0)).all():
                left, choice[project] = left - needed, wanted[project]
        work = case.work(choice)
        list(future.carry_out(work[work["year"] == calendar_year], case.actions))
    return choice


def one_more_treatment(
    case: Case, choice: np.ndarray, year: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """[project, action]: the sequence with that treatment added in that year, and its extra benefit and cost."""
    table, projects = case.appraisal, np.arange(len(choice))
    longer = np.full((len(table.sequences), len(case.actions)), -1)
    for place in np.unique(choice):
        for action in range(len(case.actions)):
            longer[place, action] = table.place_of.get(
                tuple(sorted([*table.sequences[place], (year, action)])), -1
            )
    longer = longer[choice]
    gain = table.benefit[projects[:, None], longer] - table.benefit[projects, choice][:, None]
    cost = case.projects.total(case.money.units).T * case.money.prices[:, year]
    return longer, np.where(longer < 0, -np.inf, gain), np.maximum(cost, np.finfo(np.float32).tiny)


def _from_the_worst(case: Case, now: Future) -> np.ndarray:
    """The projects in order. Among roads that are sure to be Poor, the reading decides."""
    aim, weight = case.roads.aim, case.roads.sections["weight"].to_numpy() + 1e-9
    states = np.vstack([aim.loss(*aim.chances(now)), now.tracks[aim.shown].wear[MEDIAN]])
    loss, wear = case.projects.total(weight * states) / case.projects.total(weight)
    return np.lexsort([-wear, -loss.round(4)])
