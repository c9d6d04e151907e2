"""The years ahead of some sections, as arrays that treatments can be applied to.

Plans and what-ifs both apply work here, so a plan's shares are those that `shares --work` gives for it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from modeling.effects.catalogue import NEW_SURFACES
from modeling.evaluation.quantiles import MEDIAN, PROBABILITIES
from modeling.forecasting.measures import SURFACES, Measure
from modeling.programme.actions import Action

# The classes of work that cover the old surface in any way.
SURFACING = (*NEW_SURFACES, "skin")
_PROBABILITIES = PROBABILITIES.astype(np.float32)


@dataclass(frozen=True)
class Track:
    """One measure of the sections. The last axis of every array is the section."""

    measure: Measure
    # [probability, year, section], on the measure's scale of wear. Zero where a section has no curve.
    wear: np.ndarray
    # The first year that work can change: the one after the latest survey. Infinite where there is no curve.
    open_from: np.ndarray
    # [Good or Poor, section]: the readings at which the rating changes. NaN where there is no limit.
    edges: np.ndarray
    # The worst that the road could be in 50 years with no work. Work cannot take it further.
    most_wear: np.ndarray

    def pick(self, places: np.ndarray, years: slice = slice(None)) -> "Track":
        arrays = (self.wear[:, years], self.open_from, self.edges, self.most_wear)
        return Track(self.measure, *(array.take(places, axis=-1) for array in arrays))

    def after(self, action: Action, year: int, is_concrete: np.ndarray) -> "Track":
        """With the work done in the track's first year, which is `year`."""
        wear = self.wear
        for surface, on_it in zip(SURFACES, (~is_concrete, is_concrete), strict=True):
            effect = action.effects[self.measure.name, surface]
            places = np.flatnonzero(on_it & (self.open_from <= year))
            if len(places) == len(on_it):
                wear = effect.apply(self.wear)
            elif len(places):
                wear = wear.copy() if wear is self.wear else wear
                wear[:, :, places] = effect.apply(self.wear.take(places, axis=2))
        return replace(self, wear=wear)

    def readings(self, wear: np.ndarray) -> np.ndarray:
        return self.measure.value(np.minimum(wear, self.most_wear))

    def medians(self) -> np.ndarray:
        """[year, section]: the forecast, or NaN where there is none."""
        return np.where(np.isfinite(self.open_from), self.readings(self.wear[MEDIAN]), np.nan)

    def classes(self) -> tuple[np.ndarray, np.ndarray]:
        """[year, section]: whether the forecast is Good, and whether it is Poor."""
        worse_by = self.measure.sign * (self.medians() - self.edges[:, None])
        return worse_by[0] < 0, worse_by[1] > 0

    def chances(self) -> tuple[np.ndarray, np.ndarray]:
        """[year, section]: the probabilities of Good and of Poor, read as results.chance reads them."""
        return self._chance_of_better(self.edges[0]), 1 - self._chance_of_better(self.edges[1])

    def _chance_of_better(self, edge: np.ndarray) -> np.ndarray:
        """It is 1 where there is no limit or no curve, so that such a measure counts against no section."""
        edge_wear = np.nan_to_num(self.measure.wear(edge), nan=np.inf).astype(np.float32)
        better = (self.wear < edge_wear).view(np.uint8).sum(axis=0, dtype=np.uint8)
        below = np.clip(better, 1, len(PROBABILITIES) - 1) - 1
        cells = better.size
        places = below * np.intp(cells) + np.arange(cells).reshape(better.shape)
        low, high = self.readings(self.wear.take(places)), self.readings(self.wear.take(places + cells))
        with np.errstate(divide="ignore", invalid="ignore"):
            way = (edge.astype(np.float32) - low) / (high - low)
        between = _PROBABILITIES.take(below) + way * np.diff(_PROBABILITIES).take(below)
        return np.where(below + 1 == better, between, better > 0)


@dataclass(frozen=True)
class Future:
    """Every forecast measure of some sections from `first_year` on, and what is known of their surfaces."""

    first_year: int
    # Each section's place among those that were read.
    rows: np.ndarray
    tracks: dict[str, Track]
    is_concrete: np.ndarray
    # The years of the last new surface and of the last work. NaN where they are not known.
    surface_year: np.ndarray
    work_year: np.ndarray

    def pick(self, places: np.ndarray, from_year: int | None = None) -> "Future":
        """A copy, for the sections at these places."""
        year = self.first_year if from_year is None else from_year
        years = slice(year - self.first_year, None)
        tracks = {name: track.pick(places, years) for name, track in self.tracks.items()}
        surfaces = (self.is_concrete, self.surface_year, self.work_year)
        return Future(year, self.rows[places], tracks, *(array[places] for array in surfaces))

    def during(self, year: int, stop: int) -> "Future":
        """The years from `year` and before `stop`, without copying them."""
        years = slice(year - self.first_year, stop - self.first_year)
        tracks = {name: replace(track, wear=track.wear[:, years]) for name, track in self.tracks.items()}
        return replace(self, first_year=year, tracks=tracks)

    def after(self, action: Action) -> "Future":
        """With the work done on every section, before the survey of the first year."""
        year, work_class = self.first_year, action.treatment.work_class
        this_year = np.full(len(self.rows), float(year))
        return Future(
            year,
            self.rows,
            {name: track.after(action, year, self.is_concrete) for name, track in self.tracks.items()},
            self.is_concrete & (work_class != "overlay"),
            this_year if work_class in NEW_SURFACES else self.surface_year,
            this_year,
        )

    def do(self, action: Action, places: np.ndarray, year: int) -> tuple["Future", "Future"]:
        """Change this future by some work. Returns those sections' futures from that year, before and after it."""
        before = self.pick(places, year)
        after = before.after(action)
        for name, track in self.tracks.items():
            track.wear[:, year - self.first_year :, places] = after.tracks[name].wear
        self.is_concrete[places] = after.is_concrete
        self.surface_year[places], self.work_year[places] = after.surface_year, after.work_year
        return before, after

    def carry_out(
        self, work: pd.DataFrame, actions: Sequence[Action]
    ) -> Iterator[tuple[pd.DataFrame, Action, "Future", "Future"]]:
        """Do the rows of `work`, which have a row, a year and an action's place, giving each batch as `do` does."""
        places = pd.Series(np.arange(len(self.rows)), self.rows)
        for _, batch in work.groupby(["year", "action"]):
            action = actions[batch["action"].iloc[0]]
            yield batch, action, *self.do(action, places[batch["row"]].to_numpy(), int(batch["year"].iloc[0]))


def sources_used(action: Action, before: Future) -> Iterator[tuple[str, str, str, str]]:
    """The treatment, measure, surface and source of each effect that the action has on these sections."""
    for name, track in before.tracks.items():
        for is_concrete in np.unique(before.is_concrete[track.open_from <= before.first_year]):
            surface = SURFACES[int(is_concrete)]
            yield action.name, name, surface, action.effects[name, surface].source
