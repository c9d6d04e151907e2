"""The programme with the most benefit, and the least budget that meets the goals."""

from dataclasses import replace

import numpy as np

from modeling.solving.aim import SUM_ERROR, Aim
from modeling.solving.highs import best_whole
from modeling.solving.pricing import Priced, price
from modeling.solving.problem import Infeasible, Problem, Solution
from modeling.solving.shortlist import Shortlist, shortlist, with_present
from modeling.solving.swaps import swapped

# The changes that the tabu search picks from.
SWAP_OPTIONS = 3_000
# It walks again while beyond this gap.
WALKED_GAP = 5e-4
MOST_WALKS = 6
# Branch and bound takes seconds, so it is skipped within this gap, far below the error of any forecast.
GOOD_GAP = 3e-3
# Otherwise it gets this many options and nodes. A time limit would make the answer depend on the machine.
CORE_OPTIONS = 400
CORE_NODES = 200
# Up to this many projects, options are first checked one by one against the limits.
LUMPY_PROJECTS = 2_000
# A problem with this few projects or allowed options gets all its options, and nodes enough to finish.
TINY_PROJECTS = 12
TINY_OPTIONS = 300
TINY_NODES = 100_000


def best(problem: Problem, start: np.ndarray | None = None) -> Solution:
    """The most benefit within the limits and goals, and never less than that of `start`."""
    return _solved(Aim(problem), start)


def least_budget(problem: Problem, per_budget: np.ndarray) -> Solution:
    """The least budget, from zero up, at which the limits `limit + budget * per_budget` and goals can be met."""
    aim = Aim(problem, np.append(per_budget, np.zeros(len(problem.most_load)))[:, None])
    found = _solved(aim)
    # Rounded up, so that the choice fits the budget in whichever order its costs are summed.
    budget = abs(found.value) * (1 + SUM_ERROR)
    bound = budget if found.bound == found.value else abs(found.bound)
    return replace(found, value=budget, bound=bound)


def _solved(aim: Aim, start: np.ndarray | None = None) -> Solution:
    found = _search(aim, start)
    if found.value == -np.inf:
        nearest = _nearest(aim)
        if aim.value(nearest) == -np.inf:
            raise Infeasible(nearest)
        found = _search(aim, nearest)
    return found


def _nearest(aim: Aim) -> np.ndarray:
    """The choice that least overspends the fixed limits. If that is not at all, the nearest to the goals."""
    fixed = ~aim.stretches[: aim.limits]
    problem = replace(aim.problem, rate=aim.problem.rate[:, :, fixed], limit=aim.problem.limit[fixed])
    money_alone = replace(problem, load=problem.load[:0], most_load=problem.most_load[:0])
    choice = aim.cheapest()
    if fixed.any():
        choice = _search(Aim(money_alone, np.eye(fixed.sum()))).choice
    if Aim(money_alone).value(choice) == -np.inf or not len(problem.most_load):
        return choice
    is_goal = np.append(np.zeros(fixed.sum()), np.ones(len(problem.most_load)))
    return _search(Aim(problem, is_goal[:, None]), choice).choice


def _search(aim: Aim, start: np.ndarray | None = None) -> Solution:
    """Price, round, swap, and branch if still far from the bound. The value is -inf if nothing kept the rows."""
    cheapest = aim.cheapest()
    known = [cheapest] if start is None else [np.asarray(start, int), cheapest]
    priced = price(aim, known)
    prices, load_prices = np.split(priced.prices, [aim.limits])
    if narrower := _affordable(aim):
        aim = narrower
        cheapest = aim.cheapest()
        priced = price(aim, [cheapest])
    choice = max(known, key=aim.value)
    if not priced.possible and aim.value(choice) == -np.inf:
        return Solution(choice, -np.inf, priced.bound, prices, load_prices)
    listed = shortlist(aim, priced.prices)
    choice = _walked(aim, priced, listed, choice, cheapest)
    choice, bound = _branched(aim, priced, listed, choice)
    value = aim.value(choice)
    if value > -np.inf:
        choice = max(_without_waste(aim, choice), choice, key=aim.value)
        value = aim.value(choice)
    return Solution(choice, value, max(bound, value), prices, load_prices)


def _affordable(aim: Aim) -> Aim | None:
    """The aim without the options that break a limit by themselves. None if it is large, or there are none.

    A mix can take a part of such an option, which loosens the bound and misleads the prices.
    """
    problem = aim.problem
    most = np.where(aim.stretches, np.inf, aim.room + aim.error)[: aim.limits]
    # With no money at all, only this gives a bound of exactly zero.
    if len(aim.projects) > LUMPY_PROJECTS and most.any():
        return None
    benefit = np.where(
        [(size @ problem.rate <= most).all(axis=1) for size in problem.size], problem.benefit, -np.inf
    )
    if (benefit == problem.benefit).all() or (benefit.max(axis=1) == -np.inf).any():
        return None
    return Aim(replace(problem, benefit=benefit), None if aim.seeks_benefit else aim.stretch)


def _walked(
    aim: Aim, priced: Priced, listed: Shortlist, choice: np.ndarray, cheapest: np.ndarray
) -> np.ndarray:
    """A choice at least as good, by tabu search: from the rounded mix and from the best so far, in turn."""
    stuck = False
    for walk in range(1 if _is_tiny(aim, listed) else MOST_WALKS):
        found = choice if (walk % 2 or stuck) and aim.value(choice) > -np.inf else priced.rounded
        near = listed.changes(aim, found)[:SWAP_OPTIONS]
        if len(near):
            options = with_present(listed.projects[near], listed.sequences[near], found, cheapest)
            found = swapped(aim, priced, found, options, seed=walk)
        stuck |= aim.value(found) == -np.inf
        choice = max(choice, found, key=aim.value)
        if priced.within(WALKED_GAP, aim.value(choice)):
            break
    return choice


def _is_tiny(aim: Aim, listed: Shortlist) -> bool:
    return len(aim.projects) <= TINY_PROJECTS or len(listed.loss) <= TINY_OPTIONS


def _branched(aim: Aim, priced: Priced, listed: Shortlist, choice: np.ndarray) -> tuple[np.ndarray, float]:
    """A choice at least as good, and a bound on any that is better still: -inf if there is none."""
    value = aim.value(choice)
    tiny = _is_tiny(aim, listed)
    if not tiny and priced.within(GOOD_GAP, value):
        return choice, priced.bound
    changes = listed.changes(aim, choice)
    # An option that loses more than the gap cannot be part of a better choice.
    changes = changes[listed.loss[changes] <= priced.bound - value]
    core = changes if tiny else changes[:CORE_OPTIONS]
    least_left_out = listed.loss[changes[len(core) :]].min(initial=listed.least_unlisted)
    found, bound, finished = choice, -np.inf, True
    if len(core):
        projects, sequences = with_present(listed.projects[core], listed.sequences[core], choice)
        found, bound, finished = best_whole(
            aim, choice, projects, sequences, TINY_NODES if tiny else CORE_NODES
        )
    bound = max(-np.inf if finished else bound, priced.bound - least_left_out)
    return max(found, choice, key=aim.value), min(bound, priced.bound)


def _without_waste(aim: Aim, choice: np.ndarray) -> np.ndarray:
    """Where the rows allow, drop work that has no benefit, and take a cheaper sequence with as much."""
    choice, excess = choice.copy(), aim.excess(choice)
    spare = (aim.error + aim.stretch @ aim.levels(excess) - excess).clip(0)
    for piece in aim.pieces():
        benefit, cost, now = aim.problem.benefit[piece], aim.costs(piece), choice[piece, None]
        better = cost < np.take_along_axis(cost, now, axis=1)
        better[:, 0] = now[:, 0] > 0
        better &= benefit >= np.take_along_axis(benefit, now, axis=1)
        places, sequences = np.nonzero(better)
        if not len(places):
            continue
        projects = piece.start + places
        added = aim.use(projects, sequences) - aim.use(projects, choice[projects])
        fitting = np.flatnonzero((added <= spare).all(axis=1))
        changed = set()
        for option in fitting[np.lexsort((cost[better][fitting], -benefit[better][fitting]))]:
            if projects[option] not in changed and (added[option] <= spare).all():
                choice[projects[option]], spare = sequences[option], spare - added[option]
                changed.add(projects[option])
    return choice
