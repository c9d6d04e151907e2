"""One form for every question put to the solver: rows to keep, and a value to make as high as possible."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from modeling.solving.problem import Problem

# Spending exactly a limit is allowed, though the order of a sum changes its last digits.
SUM_ERROR = 1e-13
# Half of the 1e-9 promised, so that a goal also holds when summed in another order.
GOAL_ERROR = 5e-10
# The tables are read in pieces that stay in the processor's cache.
CELLS_AT_ONCE = 50_000


class Aim:
    """The rows are the problem's limits, then its goals.

    Without `stretch`, the value of a choice is its benefit. With it, benefit is ignored: stretch[row, level]
    is the room that a row gains from one unit of a level, such as the yearly budget, and the value is minus
    the sum of the levels needed. A row gains from one level at most.
    """

    def __init__(self, problem: Problem, stretch: np.ndarray | None = None) -> None:
        self.problem = problem
        self.projects = np.arange(len(problem.benefit))
        self.limits = len(problem.limit)
        # A limit that nothing could reach, even an infinite one, is cut down to a number that HiGHS can handle.
        unreachable = 2 * problem.size.sum(axis=0) @ problem.rate.max(axis=0) + 1
        self.room = np.concatenate([np.minimum(problem.limit, unreachable), problem.most_load], dtype=float)
        self.error = np.where(np.arange(len(self.room)) < self.limits, SUM_ERROR * abs(self.room), GOAL_ERROR)
        self.seeks_benefit = stretch is None
        self.stretch = np.zeros((len(self.room), 0)) if stretch is None else stretch
        self.stretches = self.stretch.sum(axis=1) > 0
        self.cost_rate = problem.rate.sum(axis=2).T

        # Dollars and shares are a dozen powers of ten apart. In these units, a project's part is about one.
        dearest = (problem.size.mean(axis=0) @ problem.rate).max(axis=0)
        unit = np.concatenate([dearest, [np.ptp(load, axis=1).mean() for load in problem.load]])
        self.row_unit = np.where(unit > 0, unit, 1.0)
        if self.seeks_benefit:
            self.value_unit = float(abs(problem.benefit.max(axis=1)).mean()) or 1.0
        else:
            self.value_unit = 1 / (float((self.stretch.T / self.row_unit).max(initial=0)) or 1.0)

    def gain(self, projects: np.ndarray, sequences: np.ndarray) -> np.ndarray:
        return self.problem.benefit[projects, sequences].astype(float) * self.seeks_benefit

    def use(self, projects: np.ndarray, sequences: np.ndarray, group: np.ndarray | None = None) -> np.ndarray:
        """[pair, row]: what each pair of project and sequence uses. With `group`, the sum of each group."""
        group = np.arange(len(projects)) if group is None else group
        size, rate = self.problem.size[projects], self.problem.rate
        pair, basis = np.nonzero(size)
        groups, bases = group.max(initial=-1) + 1, size.shape[1]
        charged = sparse.csr_array(
            (size[pair, basis], (group[pair], sequences[pair] * bases + basis)), (groups, len(rate) * bases)
        )
        loads = [np.bincount(group, load[projects, sequences]) for load in self.problem.load]
        return np.column_stack([charged @ rate.reshape(len(rate) * bases, self.limits), *loads])

    def excess(self, choice: np.ndarray) -> np.ndarray:
        """[row]: how far a choice goes over each row, before any stretching."""
        # Summing in two stages keeps the rounding of a long sum within SUM_ERROR.
        blocks = self.projects // int(np.sqrt(len(choice)))
        return self.use(self.projects, choice, blocks).sum(axis=0) - self.room

    def levels(self, excess: np.ndarray) -> np.ndarray:
        """The least levels that take up an excess."""
        return (excess[:, None] / np.where(self.stretch > 0, self.stretch, np.inf)).max(axis=0, initial=0)

    def keeps(self, excess: np.ndarray) -> bool:
        return bool(((excess <= self.error) | self.stretches).all())

    def value(self, choice: np.ndarray) -> float:
        """Minus infinity for a choice that breaks a row."""
        excess = self.excess(choice)
        if not self.keeps(excess):
            return -np.inf
        return float(self.gain(self.projects, choice).sum() - self.levels(excess).sum())

    def pieces(self) -> Iterator[slice]:
        step = max(1, CELLS_AT_ONCE // self.problem.benefit.shape[1])
        return (slice(first, first + step) for first in range(0, len(self.projects), step))

    def net_gains(self, prices: np.ndarray) -> Iterator[np.ndarray]:
        """[project, sequence], in pieces: each choice's gain less the price of all that it uses."""
        charge = (self.problem.rate @ prices[: self.limits]).T.copy()
        for piece in self.pieces():
            benefit = self.problem.benefit[piece]
            net = self.problem.size[piece] @ charge
            gain = benefit if self.seeks_benefit else np.where(benefit > -np.inf, np.float32(0), benefit)
            np.subtract(gain, net, out=net)
            for load, price in zip(self.problem.load, prices[self.limits :], strict=True):
                if price:
                    net -= price * load[piece]
            yield net

    def costs(self, piece: slice) -> np.ndarray:
        """[project, sequence]: the money used, summed over the limits. Infinite where not allowed."""
        return np.where(
            self.problem.benefit[piece] > -np.inf, self.problem.size[piece] @ self.cost_rate, np.inf
        )

    def cheapest(self) -> np.ndarray:
        return np.concatenate([self.costs(piece).argmin(axis=1) for piece in self.pieces()])
