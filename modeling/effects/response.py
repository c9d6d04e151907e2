"""How roads respond to one kind of work: a few numbers that turn a curve without the work into one with it.

Everything here is wear (see `Measure.wear`), and years count from the first yearly survey after the work.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from modeling.evaluation.quantiles import PROBABILITIES

# Rates of wear are steady between these years. Records are followed, or completed, up to the last.
STAGES = np.array([0.0, 2.0, 5.0, 12.0])
# The years at which the doubt is kept. It runs straight between them.
DOUBT_YEARS = np.array([0.0, 2.0, 4.0, 6.5, 10.0])
# An overlay whose thickness nobody recorded, and the range of those that LTPP has enough of.
USUAL_MM, THINNEST_MM, THICKEST_MM = 50.0, 15.0, 200.0
# No record says how work lasts on a road worse than any treated. Half of that excess is taken to be back by then.
EXCESS_HALF_LIFE_YEARS = 4
# Nor does any say that a gain is for ever. Past the last stage, light work loses at least this share of it a year.
LATE_RETURN = 0.1


@dataclass(frozen=True, kw_only=True)
class Response:
    """Left alone, the fields are those of work that does nothing."""

    # The wear below which the work gains nothing at once, and the share of any wear above it that the work removes.
    fresh: float = 0.0
    removed: float = 0.0
    # For each stage, the yearly rate at which what was removed comes back.
    returning: Sequence[float] = (0.0, 0.0, 0.0)
    # The share of the old road's further wear that goes on, and for each stage the new surface's own yearly wear.
    # A seal that slows wear has a negative one.
    carried: float = 1.0
    ageing: Sequence[float] = (0.0, 0.0, 0.0)
    # The powers of thickness by which less is left, and by which the wear that follows is slower.
    thick_smooths: float = 0.0
    thick_lasts: float = 0.0
    # Paving and surveying change. `fresh` is that of recent work, and it moved by this much a year until then.
    drift: float = 0.0
    # No work makes a road better than the best. The worst is the edge of what the records have treated.
    best: float = -math.inf
    worst: float = math.inf
    # The network's usual yearly wear. Past the last stage no new surface is trusted to do better.
    usual_rate: float = 0.0
    # Whether wear is the log of the reading. It is then the reading that goes straight on, as in a forecast.
    in_logs: bool = False
    # The share of the gain that the evidence supports.
    trust: float = 1.0
    # Work leaves no road worse than it would have been, unless the measure means something else afterwards.
    may_worsen: bool = False
    # [PROBABILITIES][DOUBT_YEARS]: how far each quantile lies from the median for not knowing what the work does.
    doubt: Sequence[Sequence[float]] = field(
        default_factory=lambda: np.zeros((len(PROBABILITIES), len(DOUBT_YEARS))).tolist()
    )

    def median(
        self,
        without: np.ndarray,
        start: np.ndarray,
        years: np.ndarray,
        thickness_mm: np.ndarray | float = USUAL_MM,
        years_ago: np.ndarray | float = 0.0,
    ) -> np.ndarray:
        """The median with the work, from that `without` it in the same year and at the `start`. All broadcast.

        `years_ago` is how long before the recent work this was done.
        """
        pace = _thinness(thickness_mm, years) ** self.thick_lasts
        excess = np.maximum(start - self.worst, 0) * (1 - 0.5 ** (years / EXCESS_HALF_LIFE_YEARS))
        removable = np.maximum(start - (self.fresh - self.drift * years_ago) - excess, 0)
        gain = np.minimum(
            removable * self._still_removed(years, thickness_mm), np.maximum(start - self.best, 0)
        )
        late_rate = np.maximum(self.ageing[-1] * pace, (1 - self.carried) * self.usual_rate)
        late = late_rate * np.maximum(years - float(STAGES[-1]), 0)
        ageing = _summed(self.ageing, years) * pace + (np.log1p(late) if self.in_logs else late)
        wear = start - gain + np.maximum(self.carried * (without - start) + ageing, 0)
        if not self.may_worsen:
            wear = np.minimum(wear, without)
        return wear if self.trust == 1 else without + self.trust * (wear - without)

    def kept(self, years: np.ndarray, thickness_mm: np.ndarray | float = USUAL_MM) -> np.ndarray:
        """The share of the old road's spread that is still there."""
        return 1 - self.trust * self._still_removed(years, thickness_mm)

    def doubt_in(self, years: np.ndarray) -> np.ndarray:
        """[PROBABILITIES, year]. Past the last of DOUBT_YEARS it grows with the square root of time."""
        growth = np.sqrt(np.maximum(years / DOUBT_YEARS[-1], 1))
        return self.trust * growth * np.array([np.interp(years, DOUBT_YEARS, row) for row in self.doubt])

    def _still_removed(self, years: np.ndarray, thickness_mm: np.ndarray | float) -> np.ndarray:
        thinness = _thinness(thickness_mm, years)
        removed = np.maximum(1 - (1 - self.removed) * thinness**self.thick_smooths, 0)
        late_rate = max(self.returning[-1], LATE_RETURN if self.carried == 1 else 0)
        returned = _summed(self.returning, years) + late_rate * np.maximum(years - float(STAGES[-1]), 0)
        return removed * np.exp(-returned * thinness**self.thick_lasts)


def _thinness(thickness_mm: np.ndarray | float, like: np.ndarray) -> np.ndarray:
    """In the precision of `like`: a plan needs the speed of float32, and a fit the slopes of float64."""
    return USUAL_MM / np.clip(np.asarray(thickness_mm, dtype=like.dtype), THINNEST_MM, THICKEST_MM)


def _summed(rates: Sequence[float], years: np.ndarray) -> np.ndarray:
    """What the stages' yearly rates add up to by these years, as far as the last stage goes."""
    totals = np.concatenate([[0], np.cumsum(np.diff(STAGES) * rates)])
    return np.interp(years, STAGES, totals).astype(years.dtype)
