"""Joining sections into the stretches that a plan treats as one, since nobody paves scattered tenth-miles.

Only sections with milepoints are joined. Each unbroken run of them is cut into stretches of at least the least
length, where the road changes most.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from modeling.programme.commitments import NOTHING
from modeling.programme.roads import Roads

USUAL_LEAST_M = 1600
# Sections adjoin, and a length is met, within this. Milepoints are rounded to about a thousandth of a mile.
TOLERANCE_M = 2
# Against a difference of one class in condition, how much a change of surface or recent work argues for a cut.
SURFACE_WEIGHT, RECENT_WORK_WEIGHT = 10, 2
RECENT_YEARS = 4


@dataclass(frozen=True)
class Projects:
    # Each section's project. The numbers rise along the sections.
    of_section: np.ndarray
    # For each section, why the plan can choose no work for it; empty if it can.
    closed_because: np.ndarray

    @property
    def first_sections(self) -> np.ndarray:
        return starts_of(self.of_section)

    def total(self, values: np.ndarray) -> np.ndarray:
        """Sums over each project's sections, which are the last axis."""
        return np.add.reduceat(values, self.first_sections, axis=-1)


def starts_of(numbers: np.ndarray) -> np.ndarray:
    """Where each run of equal numbers starts."""
    return np.flatnonzero(np.r_[True, numbers[1:] != numbers[:-1]])


def adjoins_previous(sections: pd.DataFrame) -> np.ndarray:
    """For rows in order along their routes."""
    earlier = sections[["route", "end_m"]].shift()
    near = (sections["begin_m"] - earlier["end_m"]).abs() <= TOLERANCE_M
    return (near & (sections["route"] == earlier["route"])).to_numpy(bool, na_value=False)


def join_sections(roads: Roads, committed: np.ndarray, least_m: float) -> Projects:
    sections = roads.sections
    counted = sections["counted"].to_numpy(bool)
    length = (sections["end_m"] - sections["begin_m"]).to_numpy(float, na_value=np.nan)
    unbroken = adjoins_previous(sections) & np.r_[False, counted[1:] == counted[:-1]]
    run = np.cumsum(~(unbroken & np.r_[False, (committed[:, 1:] == committed[:, :-1]).all(axis=0)]))

    def length_of(parts: np.ndarray) -> np.ndarray:
        return pd.Series(length).groupby(parts).transform("sum").to_numpy()

    # A road that ends, or has a gap in its surveys, before the least length is one project however short.
    too_short = length_of(run) < np.minimum(least_m, length_of(np.cumsum(~unbroken))) - TOLERANCE_M
    closed_because = np.select(
        [~counted, too_short],
        [
            f"Not counted in the shares of {roads.aim.name}; `pavecast ratings --left-out` says why",
            "Cut off by committed work, and too short for a project",
        ],
        "",
    )

    starts, likeness = np.zeros(len(sections), bool), _likeness(roads)
    for first, stop in pairwise([*starts_of(run), len(run)]):
        may_cut = stop - first > 1 and not closed_because[first]
        cuts = _cuts(length[first:stop], likeness[first:stop], least_m - TOLERANCE_M) if may_cut else [0]
        starts[first + np.array(cuts)] = True
    starts |= ~counted & (committed == NOTHING).all(axis=0)
    return Projects(np.cumsum(starts) - 1, closed_because.astype(object))


def _likeness(roads: Roads) -> np.ndarray:
    """[section, trait]: sections that are alike in these are best treated together."""
    future = roads.outlook.future
    loss = roads.aim.loss(*roads.aim.chances(future.during(roads.years.start, roads.years.stop))).mean(axis=0)
    recent = roads.years.start - future.work_year < RECENT_YEARS
    return np.column_stack([loss, SURFACE_WEIGHT * future.is_concrete, RECENT_WORK_WEIGHT * recent])


def _cuts(length: np.ndarray, likeness: np.ndarray, least: float) -> list[int]:
    """Where to start each stretch, so that its sections differ least from its mean. By dynamic programming."""
    if length.min() >= least:
        return list(range(len(length)))
    along = np.r_[0, np.cumsum(length)]
    sums = np.vstack([np.zeros(likeness.shape[1]), np.cumsum(length[:, None] * likeness, axis=0)])
    latest = np.searchsorted(along, along - least, side="right") - 1
    # A stretch that could be cut in two never beats its halves.
    earliest = np.where(latest > 0, np.maximum(latest[np.maximum(latest, 0)], 0), 0)
    score, start = np.r_[0, np.full(len(length), -np.inf)], np.zeros(len(along), int)
    for end in np.flatnonzero(latest >= 0):
        tried = slice(earliest[end], latest[end] + 1)
        scores = score[tried] + ((sums[end] - sums[tried]) ** 2).sum(axis=1) / (along[end] - along[tried])
        start[end] = earliest[end] + scores.argmax()
        score[end] = scores.max()
    cuts = [start[-1]]
    while cuts[-1]:
        cuts.append(start[cuts[-1]])
    return cuts
