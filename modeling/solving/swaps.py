"""Tabu search: mends the rows that rounding broke, and spends what it left.

Each step makes the best change to one project, even a change for the worse, and that project then rests. A row
may be broken for a fine. The search crosses the limits back and forth, and remembers its best choice within them.
"""

import numpy as np

from modeling.solving.aim import Aim
from modeling.solving.pricing import Priced

# These were tuned together on the benchmark's made-up networks.
MOST_STEPS = 3_000
STEPS_AN_OPTION = 5
LONGEST_REST = 10
# A change pays this part of the price of what it uses. The rest is its reward for using up spare room.
PRICE_PAID = 0.9
# The least fine, as a part of the row's price: a little more than that reward.
LEAST_FINE = 0.13
# A row with a low price, or none, is fined as if it had this part of the mean price.
LEAST_PRICE = 0.3
# A fine rises at each step while its row is broken, and falls once all rows are kept.
FINE_RISE, FINE_FALL, MOST_RISE = 1.05, 0.8, 1e6
# Fines alone get stuck between a goal and a budget. So a broken row is also aimed at from a growing margin.
MARGIN_RISE, MARGIN_FALL = 0.01, 0.95
# When seeking the least level, aim this part of the way from the bound to the best so far.
LEVEL_STEP = 0.8


class Fines:
    """What breaking each row costs, in the aim's units."""

    def __init__(self, aim: Aim, prices: np.ndarray, use: np.ndarray) -> None:
        prices = prices * aim.row_unit
        # Where nothing has a price, any small fine will do to start from.
        mean_price = max(prices.mean(), aim.value_unit / 1_000)
        self.least = LEAST_FINE * np.maximum(prices, LEAST_PRICE * mean_price)
        self.usual_change = abs(use).sum(axis=1) / np.maximum(np.count_nonzero(use, axis=1), 1)
        self.rise, self.margin = np.ones(len(prices)), np.zeros(len(prices))

    def of_changes(self, excess: np.ndarray, use: np.ndarray) -> np.ndarray:
        """[option]: the fine after each change of use[row, option]. Call once a step."""
        broken = excess > 0
        rise = np.where(broken, FINE_RISE, 1 if broken.any() else FINE_FALL) * self.rise
        self.rise = np.maximum(rise / max(1, rise.max() / MOST_RISE), 1)
        self.margin = np.where(
            broken, self.margin + MARGIN_RISE * self.usual_change, self.margin * MARGIN_FALL
        )
        over = use + (excess + self.margin).astype(use.dtype)[:, None]
        return (self.rise * self.least).astype(use.dtype) @ np.maximum(over, 0, out=over)


def swapped(aim: Aim, priced: Priced, choice: np.ndarray, options: np.ndarray, seed: int) -> np.ndarray:
    """The best choice met on a walk from `choice` among the options. It is `choice` if none kept the rows."""
    projects, sequences = options
    movers, first, mover = np.unique(projects, return_index=True, return_inverse=True)
    ends = np.append(first[1:], len(projects))
    taken = np.flatnonzero(sequences == choice[projects])
    # What each option would change, from the option now taken.
    use, gain = aim.use(projects, sequences), aim.gain(projects, sequences)
    use, gain = use - use[taken[mover]], gain - gain[taken[mover]]
    appeal = gain - PRICE_PAID * use @ priced.prices
    rough_use = np.ascontiguousarray((use / aim.row_unit).T, np.float32)

    fines = Fines(aim, priced.prices, rough_use)
    excess, gained = aim.excess(choice), 0.0
    best, best_value, aimed_levels = taken.copy(), -np.inf, None
    steps = min(MOST_STEPS, STEPS_AN_OPTION * len(projects))
    # Rests of random length keep the walk out of cycles.
    rests = np.random.default_rng(seed).integers(min(LONGEST_REST, len(movers) // 3 + 1), size=steps)
    rested_at = np.zeros(len(projects), int)
    for step, rest in enumerate(rests):
        levels = aim.levels(excess)
        if aim.keeps(excess) and gained - levels.sum() > best_value:
            best, best_value = taken.copy(), gained - levels.sum()
            aimed_levels = priced.levels + LEVEL_STEP * (levels - priced.levels)
        beyond = excess - aim.error - aim.stretch @ (levels if aimed_levels is None else aimed_levels)
        score = appeal - fines.of_changes(beyond / aim.row_unit, rough_use)
        score[taken] = score[rested_at > step] = -np.inf
        move = score.argmax()
        excess, gained = excess + use[move], gained + gain[move]
        same = slice(first[mover[move]], ends[mover[move]])
        for change in (use, gain, appeal):
            change[same] -= change[move].copy()
        rough_use[:, same] = (use[same] / aim.row_unit).T
        taken[mover[move]], rested_at[same] = move, step + 2 + rest
    choice = choice.copy()
    choice[movers] = sequences[best]
    return choice
