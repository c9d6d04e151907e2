"""The small programmes that HiGHS is given: from each owner's options take one, and keep the rows."""

import ctypes
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse

from modeling.solving.aim import Aim

# A linear programme may break a row at this price, in the aim's units, so that it always has an answer.
FINE = 1e5
# Any high price fits a limit of zero. This sliver of room makes HiGHS give the lowest.
SLIVER = 1e-6
# HiGHS ignores differences in value below 1e-6, so a project's benefit is scaled to about this.
WHOLE_SCALE = 1e4
# The weight of cost beside benefit: enough to break a tie, and below what a float32 benefit can tell.
THRIFT = 1e-8
# HiGHS takes 0.999999 for 1, so its answer can overspend by cents. It is asked again this many times.
RETRIES = 10
# Standard output belongs to the process. Two threads that moved it at once could leave it lost.
_STDOUT_LOCK = threading.Lock()


@dataclass
class Mix:
    """The best answer when options can be taken in part."""

    shares: np.ndarray
    levels: np.ndarray
    value: float
    keeps_rows: bool
    prices: np.ndarray
    # [option]: the value lost by taking it in place of its owner's best, at these prices.
    loss: np.ndarray


def _rows(aim: Aim, owner: np.ndarray, use: np.ndarray, *more: np.ndarray) -> tuple[sparse.csr_array, ...]:
    """The aim's rows and each owner's row. The columns are the options, the levels, and any more."""
    rows = np.hstack([use.T, -aim.stretch * aim.value_unit, *more]) / aim.row_unit[:, None]
    owners, owner = np.unique(owner, return_inverse=True)
    one_each = sparse.csr_array(
        (np.ones(len(owner)), (owner, np.arange(len(owner)))), (len(owners), rows.shape[1])
    )
    return sparse.csr_array(rows), one_each


def best_mix(aim: Aim, owner: np.ndarray, gain: np.ndarray, use: np.ndarray, room: np.ndarray) -> Mix:
    rows, one_each = _rows(aim, owner, use, -np.diag(aim.row_unit))
    options, levels = len(owner), aim.stretch.shape[1]
    cost = np.concatenate([-gain / aim.value_unit, np.ones(levels), np.full(len(room), FINE)])
    for method in ("highs-ds", "highs-ipm"):
        found = optimize.linprog(
            cost,
            rows,
            room / aim.row_unit + SLIVER * (room == 0),
            one_each,
            np.ones(one_each.shape[0]),
            method=method,
            options={"presolve": method == "highs-ipm"},
        )
        if found.success:
            break
    else:
        raise ArithmeticError(f"HiGHS could not price the limits: {found.message}")
    prices = np.maximum(-found.ineqlin.marginals, 0) * aim.value_unit / aim.row_unit
    return Mix(
        shares=found.x[:options],
        levels=found.x[options : options + levels] * aim.value_unit,
        value=-found.fun * aim.value_unit,
        keeps_rows=bool((found.x[options + levels :] <= SLIVER).all()),
        # The bound holds only if a level's room is worth no more than the level costs.
        prices=prices / (prices @ aim.stretch).max(initial=1),
        loss=found.lower.marginals[:options] * aim.value_unit,
    )


def best_whole(
    aim: Aim, choice: np.ndarray, projects: np.ndarray, sequences: np.ndarray, nodes: int
) -> tuple[np.ndarray, float, bool]:
    """Branch and bound over the options given, which include their projects' present choice.

    Returns the choice found (else the one given), a bound on all such choices, and whether it is the best.
    """
    use = aim.use(projects, sequences) - aim.use(projects, choice[projects])
    gain = aim.gain(projects, sequences) - aim.gain(projects, choice[projects])
    rows, one_each = _rows(aim, projects, use)
    options, levels = len(projects), aim.stretch.shape[1]
    thrift = THRIFT * aim.seeks_benefit * use[:, : aim.limits].sum(axis=1) / aim.row_unit.max()
    cost = WHOLE_SCALE * np.concatenate([thrift - gain / aim.value_unit, np.ones(levels)])
    constraints = [(rows, -np.inf, (aim.error - aim.excess(choice)) / aim.row_unit), (one_each, 1, 1)]
    is_option = np.arange(options + levels) < options
    bound = np.inf
    for _ in range(RETRIES):
        with _STDOUT_LOCK, _silence():
            found = optimize.milp(
                cost,
                constraints=constraints,
                integrality=is_option,
                bounds=(0, np.where(is_option, 1, np.inf)),
                options={"node_limit": nodes, "mip_rel_gap": 0},
            )
        if found.x is None:
            impossible = found.status == 2
            return choice, -np.inf if impossible else bound, impossible
        most_gained = thrift.clip(0).sum() - found.mip_dual_bound / WHOLE_SCALE
        bound = aim.gain(aim.projects, choice).sum() + most_gained * aim.value_unit
        taken = found.x[:options] > 0.5
        answer = choice.copy()
        answer[projects[taken]] = sequences[taken]
        excess = aim.excess(answer)
        if aim.keeps(excess):
            return answer, bound, found.success
        # Forbid taking together those options that add to the broken row.
        added = use[:, np.argmax((excess > aim.error) & ~aim.stretches)]
        least = np.full(len(choice), np.inf)
        np.minimum.at(least, projects, added)
        guilty = taken & (added > least[projects])
        constraints.append((np.append(guilty, np.zeros(levels)), -np.inf, guilty.sum() - 1))
    return choice, bound, False


@contextmanager
def _silence() -> Iterator[None]:
    """Branch and bound prints a line of debugging from C now and then, whatever its options say."""
    flush = ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush
    flush(None)
    stdout, nowhere = os.dup(1), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    try:
        yield
    finally:
        flush(None)
        os.dup2(stdout, 1)
        os.close(stdout)
        os.close(nowhere)
