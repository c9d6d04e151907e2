"""Finding the least level budget that meets a case's goals.

The solver holds expected shares. How far a share's range reaches is known only once a programme is. So for a
confidence, the expected shares are aimed inside the target by a margin, and the margin is found by trial.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from modeling.programme.case import Case
from modeling.solving.problem import Infeasible, Solution
from modeling.solving.solver import best, least_budget
from warehouse.errors import PavecastError

# The tables are in single precision, so the solver aims this far inside a target.
ROUNDING = 1e-6
# At the very least budget hardly any programme meets the target, so the best is hard to find. Unless the problem is
# small enough to solve exactly, the budget is this many times as large.
ELBOW_ROOM = 1.004
# The trials end when the range's end is within this share of the target, or after so many that met it.
CLOSE, TRIES = 0.02, 4


class Trial(NamedTuple):
    # By year.
    budget: np.ndarray
    solution: Solution
    # No level budget below this reaches the trial's aim.
    bound: float
    # For each goal, the share of the network that counts against it: in expectation, and as the target is judged.
    expected: np.ndarray
    judged: np.ndarray


def cheapest_plan(case: Case, confidence: float | None) -> tuple[Trial, float]:
    """The cheapest trial that met the goals, and a budget below which nothing can."""
    allowed = np.array([target.against(target.limit) for target, _ in case.goals])
    first = _trial(case, allowed - ROUNDING, allowed, confidence)
    if (first.judged <= allowed).all():
        return first, first.bound
    usual_aim = allowed * first.expected / np.maximum(first.judged, ROUNDING) - ROUNDING
    # Multiples of the usual aim: the next to try, the largest that met the goals, and the smallest that did not.
    scale, met_at, failed_at = 1.0, 0.0, math.inf
    met: list[Trial] = []
    while True:
        trial = _trial(case, np.minimum(scale * usual_aim, allowed - ROUNDING), allowed, confidence)
        used = float((trial.judged / np.maximum(allowed, ROUNDING)).max())
        if (trial.judged <= allowed).all():
            met_at, met = scale, [*met, trial]
        else:
            failed_at = scale
        if met and (1 - CLOSE <= used <= 1 or len(met) == TRIES or failed_at - met_at < CLOSE):
            return min(met, key=lambda one: one.budget[0]), first.bound
        if met and failed_at < math.inf:
            scale = (met_at + failed_at) / 2
        else:
            # A range shrinks more slowly than its share does, hence the square.
            scale *= (1 - CLOSE) / max(used, 0.5) ** 2


def _trial(case: Case, aim: np.ndarray, allowed: np.ndarray, confidence: float | None) -> Trial:
    """The best plan at the least budget whose expected shares reach the `aim`.

    If none does, it is the nearest programme. Should that miss what is `allowed`, the target is refused.
    """
    sections, years = case.roads.sections, len(case.roads.years)
    weight = sections.loc[sections["counted"], "share_weight"].sum()
    most_load = list(weight * (aim - _against(case, case.no_work)))
    try:
        cheapest = least_budget(case.problem(np.zeros(years), most_load), case.money.per_budget())
    except Infeasible as nearest:
        return _nearest(case, nearest.choice, allowed, confidence)
    budget = case.money.least_level_budget(cheapest.choice)
    if cheapest.bound < cheapest.value:
        budget = np.ceil(budget * ELBOW_ROOM)
    solution = best(case.problem(budget, most_load), start=cheapest.choice)
    return Trial(budget, solution, cheapest.bound, *_judge(case, solution.choice, confidence))


def _nearest(case: Case, choice: np.ndarray, allowed: np.ndarray, confidence: float | None) -> Trial:
    expected, judged = _judge(case, choice, confidence)
    if (judged > allowed).any():
        place = (judged - allowed).argmax()
        target, year = case.goals[place]
        # Rounded away from the target, so that asking for it succeeds.
        reached = target.against(math.ceil(1000 * (judged[place] + 2 * ROUNDING)) / 1000)
        sure = f" with {confidence:.0%} confidence" if confidence else ""
        raise PavecastError(
            f"No programme was found, at any budget, that gives {target} in {year}{sure} within the rules. "
            f"The nearest that is possible is {reached:.1%}."
        )
    # The solver is asked only for its bound and prices: a better programme could miss the target's range.
    budget, chosen = case.money.least_level_budget(choice), (np.arange(len(choice)), choice)
    loads = [load[chosen].sum(dtype=float) + ROUNDING for load in case.appraisal.load]
    solution = best(case.problem(budget, loads), start=choice)
    value = float(case.appraisal.benefit[chosen].sum(dtype=float))
    return Trial(budget, replace(solution, choice=choice, value=value), 0, expected, judged)


def _judge(case: Case, choice: np.ndarray, confidence: float | None) -> tuple[np.ndarray, np.ndarray]:
    _, shares = case.outcome(choice, confidence)
    return _against(case, shares), _against(case, shares, at_worst=confidence is not None)


def _against(case: Case, shares: pd.DataFrame, at_worst: bool = False) -> np.ndarray:
    """The share of the network that counts against each goal: the expected one, or that at the end of its range."""
    ends = {"poor": "poor_upper", "good": "good_lower"} if at_worst else {"poor": "poor", "good": "good"}
    return np.array([target.against(shares.loc[year, ends[target.share]]) for target, year in case.goals])
