"""The solver on seeded random problems, against brute force and against its own proven bounds."""

import itertools
import pickle
from dataclasses import replace

import numpy as np
import pytest

from modeling.solving import solver
from modeling.solving.problem import Infeasible, Problem
from modeling.solving.solver import best, least_budget

YEARS = 3
SHAPES = ["yearly", "carry-over", "districts", "zero budget", "committed", "identical", "goals"]


def made_up(seed, shape, projects=6, sequences=5):
    """A problem, and what each of its limits gains from a yearly budget."""
    rng = np.random.default_rng(seed)
    kinds = max(2, projects // 50) if shape == "identical" else projects
    kind = np.arange(projects) % kinds
    length = rng.uniform(0.5, 4, kinds)[kind]
    cost = rng.uniform(1e5, 1e6, (sequences, YEARS)) * (rng.random((sequences, YEARS)) < 0.5)
    cost[0] = 0
    benefit = rng.normal(1, 1, (kinds, sequences))[kind] * length[:, None] * cost.sum(axis=1) / 1e6
    load = rng.random((2 * (shape == "goals"), projects, sequences)) / projects
    load[:, :, 0] = 0.8 / projects
    benefit[(rng.random((kinds, sequences)) < 0.25)[kind]] = -np.inf
    benefit[:, 0] = 0
    size, rate = length[:, None], cost[:, None, :]
    limit, per_budget = rng.uniform(0.3, 1, YEARS) * length.sum() * 2e5, np.ones(YEARS)
    if shape == "carry-over":
        rate, limit, per_budget = rate.cumsum(axis=2), limit.cumsum(), per_budget.cumsum()
    if shape == "districts":
        size = size * np.eye(2)[np.arange(projects) % 2]
        rate = np.concatenate([rate.repeat(2, axis=1), rate * [[1], [0]]], axis=2)
        limit, per_budget = np.append(limit, limit / 3), np.append(per_budget, np.zeros(YEARS))
    if shape == "zero budget":
        limit[1] = 0
    if shape == "committed":
        benefit[::5, 0], benefit[::5, 1] = -np.inf, -1
    most_load = np.full(len(load), 0.65)
    return Problem(benefit.astype("f4"), size, rate, limit, load.astype("f4"), most_load), per_budget


def totals(problem, choices):
    """Benefit, money and loads of one choice or of many, worked out without the solver's code."""
    projects = np.arange(len(problem.size))
    spent = np.einsum("pb,...pbl->...l", problem.size, problem.rate[choices])
    loads = np.moveaxis(problem.load.astype(float)[:, projects, choices].sum(axis=-1), 0, -1)
    return problem.benefit.astype(float)[projects, choices].sum(axis=-1), spent, loads


def every_choice(problem):
    allowed = [np.flatnonzero(np.isfinite(benefit)) for benefit in problem.benefit]
    return np.array(list(itertools.product(*allowed)))


def assert_kept(problem, choice):
    benefit, spent, loads = totals(problem, choice)
    assert np.isfinite(benefit)
    assert (spent <= problem.limit * (1 + 1e-13)).all()
    assert (loads <= problem.most_load + 1e-9).all()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", [0, 8])
def test_a_tiny_problem_equals_brute_force(seed, shape):
    problem, _ = made_up(seed, shape)
    benefit, spent, loads = totals(problem, every_choice(problem))
    overspent = (spent - problem.limit).clip(0).sum(axis=1)
    worst_excess = (loads - problem.most_load).max(axis=1, initial=0)
    possible = (overspent == 0) & (worst_excess == 0)
    if possible.any():
        found = best(problem)
        assert_kept(problem, found.choice)
        assert found.bound == found.value == pytest.approx(benefit[possible].max(), rel=1e-12)
        assert found.value == pytest.approx(totals(problem, found.choice)[0], rel=1e-12)
        return
    with pytest.raises(Infeasible) as raised:
        best(problem)
    _, spent, loads = totals(problem, pickle.loads(pickle.dumps(raised.value)).choice)
    assert (spent - problem.limit).clip(0).sum() == pytest.approx(overspent.min())
    if overspent.min() == 0:
        assert (loads - problem.most_load).max() == pytest.approx(worst_excess[overspent == 0].min())


def with_goal(problem, per_budget, share):
    """The problem with no money but its fixed limits, and a goal that work with benefit helps to meet."""
    helps = np.where(np.isfinite(problem.benefit), problem.benefit, 0)
    load = -helps[None] / helps.max(axis=1).sum()
    return replace(
        problem,
        limit=np.where(per_budget > 0, 0, problem.limit),
        load=np.concatenate([problem.load, load]),
        most_load=np.append(problem.most_load, -share),
    )


@pytest.mark.parametrize("shape", SHAPES)
def test_the_least_budget_of_a_tiny_problem_equals_brute_force(shape, seed=0):
    problem, per_budget = made_up(seed, shape)
    problem = with_goal(problem, per_budget, 0.4)
    benefit, spent, loads = totals(problem, every_choice(problem))
    fixed = per_budget == 0
    possible = (loads <= problem.most_load).all(axis=1) & (spent <= problem.limit)[:, fixed].all(axis=1)
    if not possible.any():
        with pytest.raises(Infeasible):
            least_budget(problem, per_budget)
        return
    needed = (spent[:, ~fixed] / per_budget[~fixed]).max(axis=1)
    found = least_budget(problem, per_budget)
    assert found.bound == found.value == pytest.approx(needed[possible].min(), rel=1e-12)
    funded = replace(problem, limit=problem.limit + found.value * per_budget)
    assert_kept(funded, found.choice)
    most = benefit[possible & (needed <= found.value)].max()
    assert best(funded, found.choice).value == pytest.approx(most, rel=1e-12)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_large_problem_keeps_its_limits_and_comes_near_its_bound(shape):
    problem, _ = made_up(0, shape, projects=2_500, sequences=30)
    found = best(problem)
    assert_kept(problem, found.choice)
    assert found.value == pytest.approx(totals(problem, found.choice)[0], rel=1e-12)
    assert found.value <= found.bound <= 1.002 * found.value
    # The prices alone prove the bound.
    net = problem.benefit - problem.size @ (problem.rate @ found.prices).T
    net -= np.tensordot(found.load_prices, problem.load, 1)
    room = found.prices @ problem.limit + found.load_prices @ problem.most_load
    assert found.bound == pytest.approx(net.max(axis=1).sum() + room, rel=1e-7)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_bound_holds_when_the_search_is_cut_short(shape, monkeypatch):
    for name, value in {"TINY_PROJECTS": 0, "TINY_OPTIONS": 0, "CORE_OPTIONS": 3, "SWAP_OPTIONS": 2}.items():
        monkeypatch.setattr(solver, name, value)
    problem, _ = made_up(7, shape, projects=8)
    choices = every_choice(problem)
    benefit, spent, loads = totals(problem, choices)
    possible = (spent <= problem.limit).all(axis=1) & (loads <= problem.most_load).all(axis=1)
    start = np.flatnonzero(possible)[0]
    found = best(problem, choices[start])
    assert_kept(problem, found.choice)
    assert benefit[start] - 1e-9 <= found.value <= benefit[possible].max() + 1e-9 <= found.bound + 2e-9


def test_the_least_budget_of_a_large_problem_funds_its_goal_and_less_does_not(monkeypatch):
    monkeypatch.setattr(solver, "MOST_WALKS", 2)
    problem, per_budget = made_up(1, "carry-over", projects=2_500, sequences=30)
    problem = with_goal(problem, per_budget, 0.5)
    found = least_budget(problem, per_budget)
    assert found.bound <= found.value <= 1.002 * found.bound
    funded = replace(problem, limit=found.value * per_budget)
    most = best(funded, found.choice)
    assert_kept(funded, most.choice)
    assert most.value >= totals(funded, found.choice)[0] - 1e-9

    short = replace(problem, limit=0.99 * found.bound * per_budget)
    with pytest.raises(Infeasible) as raised:
        best(short)
    assert_kept(replace(short, most_load=0.99 * short.most_load), raised.value.choice)


def one_year(benefit, size, cost, limit):
    benefit, rate = np.array(benefit, "f4"), np.array(cost, float)[:, None, None]
    no_loads = np.zeros((0, *benefit.shape), "f4")
    return Problem(
        benefit, np.array(size, float)[:, None], rate, np.array([limit], float), no_loads, np.zeros(0)
    )


@pytest.mark.parametrize(
    ("limit", "expected"), [(1e10, [1, 1, 0]), (1e10 - 0.01, [1, 0, 1]), (np.inf, [1, 1, 1])]
)
def test_the_whole_budget_may_be_spent_but_not_a_cent_more(limit, expected):
    problem = one_year([[0, 6], [0, 4], [0, 1]], size=[6, 4, 3], cost=[0, 1e9], limit=limit)
    assert best(problem).choice.tolist() == expected


@pytest.mark.parametrize("copies", [1, 200])
def test_spare_money_buys_nothing_useless_and_the_cheaper_of_equals(copies):
    benefit = [[0, 0, -1, 0], [0, 2, 2, 2], [-np.inf, -1, -1, -3]] * copies
    problem = one_year(benefit, size=[1, 1, 1] * copies, cost=[0, 9, 5, 7], limit=1e6)
    found = best(problem)
    assert found.choice.tolist() == [0, 2, 2] * copies
    assert found.prices == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("size", [[2, 3], [3, 2]])
def test_of_two_projects_with_equal_benefit_the_cheaper_is_treated(size):
    assert best(one_year([[0, 1], [0, 1]], size, cost=[0, 1], limit=4)).choice @ size == 2


def test_no_money_buys_nothing_and_no_goal_needs_no_money():
    problem = one_year([[0, 1.3]] * 2_500, size=np.linspace(1, 2, 2_500), cost=[0, 7], limit=0)
    for found in (best(problem), least_budget(problem, np.ones(1))):
        assert not found.choice.any()
        assert found.value == found.bound == 0


def test_commitments_beyond_the_budget_give_the_least_overspending():
    problem = one_year([[-np.inf, 1, 5], [0, 1, 5]] * 200, size=[1] * 400, cost=[0, 2, 3], limit=399)
    with pytest.raises(Infeasible) as raised:
        best(problem)
    assert raised.value.choice.tolist() == [1, 0] * 200


def test_the_answer_is_the_same_each_time_and_nothing_is_printed(capfd):
    problem, _ = made_up(2, "districts", projects=20, sequences=8)
    assert best(problem).choice.tolist() == best(problem).choice.tolist()
    assert capfd.readouterr() == ("", "")
