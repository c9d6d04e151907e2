"""How roads respond to one kind of work: a few numbers that turn a curve without the work into one with it.

Everything here is wear (see `Measure.wear`), and years count from the first yearly survey after the work.
"""

from dataclasses import dataclass, field

import numpy as np

from modeling.evaluation.quantiles import PROBABILITIES

# Rates of wear are steady between these years. Records are followed, or completed, up to the last.
STAGES = np.array([0, 2, 5, 12], dtype=np.float32)
# The years at which the doubt is kept. It runs straight between them, and on past the last.
DOUBT_YEARS = np.array([0.0, 4.0, 10.0])
# An overlay whose thickness nobody recorded, and the range of those that LTPP has enough of.
USUAL_MM, THINNEST_MM, THICKEST_MM = 50.0, 15.0, 200.0


@dataclass(frozen=True, kw_only=True)
class Response:
    """The defaults are those of work that does nothing."""

    # The wear below which the work gains nothing, and the share of any wear above it that the work removes.
    fresh: float = 0.0
    removed: float = 0.0
    # For each stage, the yearly rate at which what was removed comes back.
    returning: tuple[float, ...] = (0.0, 0.0, 0.0)
    # The share of the old road's further wear that goes on, and for each stage the new surface's own yearly wear.
    carried: float = 1.0
    ageing: tuple[float, ...] = (0.0, 0.0, 0.0)
    # The powers of thickness by which less is left, and by which the wear that follows is slower.
    thick_smooths: float = 0.0
    thick_lasts: float = 0.0
    # The network's usual yearly wear. Past the last stage no new surface is trusted to do better.
    usual_rate: float = 0.0
    # The share of the gain that the evidence supports.
    trust: float = 1.0
    # Work leaves no road worse than it would have been, unless the measure means something else afterwards.
    may_worsen: bool = False
    # [PROBABILITIES][DOUBT_YEARS]: how far each quantile lies from the median for not knowing what the work does.
    doubt: list[list[float]] = field(
        default_factory=lambda: np.zeros((len(PROBABILITIES), len(DOUBT_YEARS))).tolist()
    )

    def median(
        self,
        without: np.ndarray,
        start: np.ndarray,
        years: np.ndarray,
        thickness_mm: np.ndarray | float,
        traits: np.ndarray,
    ) -> np.ndarray:
        """The median with the work, from that `without` it in the same year and at the `start`. All broadcast.

        `traits` has a shift of the fresh wear and the log of a pace of wear, or no rows.
        """
        shift, log_pace = traits if len(traits) else np.zeros(2, dtype=np.float32)
        pace = np.exp(log_pace) * _thinness(thickness_mm) ** self.thick_lasts
        gain = np.maximum(start - (self.fresh + shift), 0) * self._still_removed(years, thickness_mm, pace)
        ageing = _summed(self.ageing, years) * pace
        late_rate = np.maximum(self.ageing[-1] * pace, (1 - self.carried) * self.usual_rate)
        late = late_rate * np.maximum(years - STAGES[-1], 0)
        wear = start - gain + self.carried * (without - start) + ageing + late
        if not self.may_worsen:
            wear = np.minimum(wear, without)
        return wear if self.trust == 1 else without + self.trust * (wear - without)

    def kept(self, years: np.ndarray, thickness_mm: np.ndarray | float) -> np.ndarray:
        """The share of the old road's spread that is still there."""
        pace = _thinness(thickness_mm) ** self.thick_lasts
        return 1 - self.trust * self._still_removed(years, thickness_mm, pace)

    def doubt_in(self, years: np.ndarray) -> np.ndarray:
        """[PROBABILITIES, year]. Past the last of DOUBT_YEARS it grows with the square root of time."""
        growth = np.sqrt(np.maximum(years / DOUBT_YEARS[-1], 1))
        return self.trust * growth * np.array([np.interp(years, DOUBT_YEARS, row) for row in self.doubt])

    def _still_removed(
        self, years: np.ndarray, thickness_mm: np.ndarray | float, pace: np.ndarray
    ) -> np.ndarray:
        removed = np.maximum(1 - (1 - self.removed) * _thinness(thickness_mm) ** self.thick_smooths, 0)
        returned = _summed(self.returning, years) + self.returning[-1] * np.maximum(years - STAGES[-1], 0)
        return removed * np.exp(-returned * pace)


def _thinness(thickness_mm: np.ndarray | float) -> np.ndarray:
    return USUAL_MM / np.clip(np.asarray(thickness_mm, dtype=np.float32), THINNEST_MM, THICKEST_MM)


def _summed(rates: tuple[float, ...], years: np.ndarray) -> np.ndarray:
    """What the stages' yearly rates add up to by these years, as far as the last stage goes."""
    totals = np.r_[0, np.cumsum(np.diff(STAGES) * rates)]
    return np.interp(years, STAGES, totals).astype(years.dtype)
