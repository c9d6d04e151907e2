"""Tabu search: mends the rows that rounding broke, and spends what it left.

Each step makes the best change to one project, even a change for the worse, and that project then rests. A
row may be broken for a fine, which rises while it stays broken and falls once all rows are kept. So the search
crosses the limits back and forth, and remembers the best choice that it saw within them.
"""

import numpy as np

from modeling.solving.aim import Aim
from modeling.solving.pricing import Priced

STEPS = 3_000
FINE_RISE = 1.1
FINE_FALL = 0.8
FIRST_FINE = 1.5
# A row without a price is fined as if it had this part of the mean price.
LEAST_FINE = 0.05
LONGEST_REST = 10
# When seeking the least level, try for one this part of the way from the bound to the best so far.
LEVEL_STEP = 0.7
LOSS_WEIGHT = 0.5


def swapped(aim: Aim, priced: Priced, choice: np.ndarray, options: np.ndarray) -> np.ndarray:
    """The best choice met on a walk from `choice` among the options. It is `choice` if none kept the rows."""
    projects, sequences = options
    movers, first, owner = np.unique(projects, return_index=True, return_inverse=True)
    ends = np.append(first[1:], len(projects))
    taken = np.flatnonzero(sequences == choice[projects])
    # What each option would change, from the option now taken.
    use = aim.use(projects, sequences)
    gain = aim.gain(projects, sequences)
    use, gain = use - use[taken[owner]], gain - gain[taken[owner]]
    appeal = gain - LOSS_WEIGHT * (not aim.seeks_benefit) * use @ priced.prices
    quick_use = np.ascontiguousarray((use / aim.row_unit).T, np.float32)
    over = np.empty_like(quick_use)

    prices = priced.prices * aim.row_unit
    least_fine = np.maximum(prices, LEAST_FINE * max(prices.mean(), 1e-3 * aim.value_unit))
    fine = FIRST_FINE * least_fine
    excess, gained = aim.excess(choice), 0.0
    best, best_value, best_levels = taken.copy(), -np.inf, None
    rests = np.random.default_rng(0).integers(1, min(LONGEST_REST, len(movers) // 3 + 1) + 1, STEPS)
    rested_at = np.zeros(len(projects), int)
    for step in range(STEPS):
        levels = aim.levels(excess)
        if aim.keeps(excess) and gained - levels.sum() > best_value:
            best, best_value, best_levels = taken.copy(), gained - levels.sum(), levels
        if best_levels is not None:
            levels = priced.levels + LEVEL_STEP * (best_levels - priced.levels)
        beyond = excess - aim.stretch @ levels - aim.error
        broken = beyond > 0
        if broken.any():
            fine = np.where(broken, fine * FINE_RISE, fine)
            if (fine > 1e6 * least_fine).any():
                fine = np.maximum(fine / FINE_RISE, least_fine)
        else:
            fine = np.maximum(fine * FINE_FALL, least_fine)

        np.maximum(quick_use, (-beyond / aim.row_unit).astype(np.float32)[:, None], out=over)
        over += (beyond / aim.row_unit).astype(np.float32)[:, None]
        score = appeal - fine.astype(np.float32) @ over
        score[taken] = score[rested_at > step] = -np.inf
        move = score.argmax()
        if score[move] == -np.inf:
            continue
        excess, gained = excess + use[move], gained + gain[move]
        same = slice(first[owner[move]], ends[owner[move]])
        for change in (use, gain, appeal):
            change[same] -= change[move].copy()
        quick_use[:, same] = (use[same] / aim.row_unit).T
        taken[owner[move]], rested_at[same] = move, step + 1 + rests[step]
    choice = choice.copy()
    choice[movers] = sequences[best]
    return choice
