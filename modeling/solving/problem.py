"""What the solver is asked, and what it answers."""

from dataclasses import dataclass

import numpy as np


@dataclass
class Problem:
    """Each project (a section or a stretch of road) gets exactly one sequence of treatments."""

    # [project, sequence], float32; -inf where not allowed. Sequence 0 is no work.
    benefit: np.ndarray
    # [project, basis]: what costs are charged on, such as lane length or area in each district.
    size: np.ndarray
    # [sequence, basis, limit], never negative: project p with sequence s uses size[p] @ rate[s] of each limit.
    rate: np.ndarray
    # [limit]: the money of a year, of all years so far, of a district or of a kind of work.
    limit: np.ndarray
    # [goal, project, sequence], float32 and finite: what a choice adds to a goal, such as a year's Poor share.
    load: np.ndarray
    # [goal]: the most that each goal's loads may add up to.
    most_load: np.ndarray


@dataclass
class Solution:
    # [project]: the sequence chosen.
    choice: np.ndarray
    # The total benefit, or the budget when the least budget was asked for.
    value: float
    # Proven: no choice has a better value than this.
    bound: float
    # [limit] and [goal]: how much one more unit of each would improve the value, if projects could be split.
    prices: np.ndarray
    load_prices: np.ndarray


class Infeasible(Exception):
    """No choice was found that keeps every limit and goal. `choice` is the nearest.

    If the limits alone cannot be kept, it has the least overspending, summed over the limits. Otherwise it
    keeps the limits, and has the least worst excess over `most_load`.

    Beyond tiny problems the search is not exhaustive, so a choice that only just fits can be missed.
    """

    def __init__(self, choice: np.ndarray) -> None:
        super().__init__(choice)
        self.choice = choice

    def __str__(self) -> str:
        return "No programme keeps every limit and goal."
