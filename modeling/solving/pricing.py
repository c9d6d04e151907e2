"""Prices for the limits and goals, by column generation.

At any prices, let each project take the sequence with the most benefit less the price of what it uses. The
sum of those, plus the price of all the room, is a bound that no programme can beat. A small linear programme
mixes the answers so far and gives new prices, until the mix is as good as the bound.
"""

from dataclasses import dataclass

import numpy as np

from modeling.solving.aim import Aim
from modeling.solving.highs import best_mix

# Similar projects are mixed as one group. More groups take fewer rounds, but slower ones.
GROUPS = 200
# Pricing ends when the mix is this near the bound: a small part of what rounding loses.
NEAR_ENOUGH = 2e-5
MOST_ROUNDS = 200
# New prices swing wildly, so they are tried only part of the way from the best so far.
STEP = 0.3
# Answers that lose the most at the latest prices are dropped, down to this many for each group and row.
ANSWERS_KEPT = 4
# Money is never quite free, so that the cheaper of two equal sequences wins. In the aim's units.
LEAST_PRICE = 1e-11


@dataclass
class Priced:
    prices: np.ndarray
    bound: float
    levels: np.ndarray
    # The best mix, rounded. It may break rows by a few projects' worth.
    rounded: np.ndarray
    # False if not even a mix keeps the rows.
    possible: bool

    def within(self, gap: float, value: float) -> bool:
        return self.bound - value <= gap * abs(self.bound)


def price(aim: Aim, known: list[np.ndarray]) -> Priced:
    """`known` are the choices that the mixing starts from."""
    group = _groups(aim)
    groups = group.max() + 1
    least = LEAST_PRICE * aim.value_unit / aim.row_unit * (np.arange(len(aim.room)) < aim.limits)
    prices = least
    favourite, bound = _favourites(aim, prices)
    choices = [*known, favourite]
    # An answer is one group's part of one choice, numbered choice * groups + group.
    answers, gain, use = np.empty(0, int), np.empty(0), np.empty((0, len(aim.room)))
    added, reached = 0, -np.inf
    for _ in range(MOST_ROUNDS):
        for choice in choices[added:]:
            answers = np.append(answers, added * groups + np.arange(groups))
            gain = np.append(gain, np.bincount(group, aim.gain(aim.projects, choice)))
            use = np.vstack([use, aim.use(aim.projects, choice, group)])
            added += 1
        mix = best_mix(aim, answers % groups, gain, use, aim.room)
        mixed = answers[mix.shares > 0]
        if bound - mix.value <= NEAR_ENOUGH * max(abs(bound), aim.value_unit):
            break
        improved, reached = mix.value > reached + 1e-9 * abs(mix.value), mix.value
        if improved:
            kept = np.lexsort((mix.loss, mix.shares <= 0))[: ANSWERS_KEPT * (groups + len(aim.room))]
            answers, gain, use = answers[kept], gain[kept], use[kept]
        tried = np.maximum(prices + STEP * (mix.prices - prices), least)
        favourite, tried_bound = _favourites(aim, tried)
        choices.append(favourite)
        if tried_bound < bound:
            prices, bound = tried, tried_bound
    if not aim.seeks_benefit:
        # No level is below zero.
        bound = min(bound, 0.0)
    return Priced(prices, bound, mix.levels, _rounded(aim, group, choices, mixed), mix.keeps_rows)


def _groups(aim: Aim) -> np.ndarray:
    """[project]: its group. Those of a group share a basis, and have much the same benefit for their size."""
    size = aim.problem.size
    worth = aim.problem.benefit.max(axis=1) / np.where(size.any(axis=1), size.sum(axis=1), 1)
    place = np.lexsort((worth, size.argmax(axis=1))).argsort()
    return place * min(GROUPS, len(place)) // len(place)


def _favourites(aim: Aim, prices: np.ndarray) -> tuple[np.ndarray, float]:
    """Each project's best sequence at these prices, and the bound that they prove."""
    favourites, bound = [], prices @ (aim.room + aim.error)
    for net in aim.net_gains(prices):
        favourites.append(net.argmax(axis=1))
        bound += net[np.arange(len(net)), favourites[-1]].sum()
    return np.concatenate(favourites).astype(np.int32), float(bound)


def _rounded(aim: Aim, group: np.ndarray, choices: list[np.ndarray], answers: np.ndarray) -> np.ndarray:
    """Mix again, project by project, where the answers in a group's mix disagree.

    That leaves at most one project split for each row, however many are tied. It takes its largest share.
    """
    choice = np.zeros(len(group), int)
    pairs = []
    for number, owner in zip(*np.divmod(answers, group.max() + 1), strict=True):
        members = np.flatnonzero(group == owner)
        choice[members] = choices[number][members]
        pairs.append(np.stack([members, choice[members]]))
    projects, sequences = np.unique(np.hstack(pairs), axis=1)
    split = np.bincount(projects)[projects] > 1
    if split.any():
        projects, sequences = projects[split], sequences[split]
        use = aim.use(projects, sequences) - aim.use(projects, choice[projects])
        mix = best_mix(aim, projects, aim.gain(projects, sequences), use, -aim.excess(choice))
        order = np.lexsort((-mix.shares, projects))
        largest = order[np.unique(projects[order], return_index=True)[1]]
        choice[projects[largest]] = sequences[largest]
    return choice
