"""The effect of a treatment on one measure: from a section's quantiles without the work to those with it."""

from dataclasses import dataclass

import numpy as np

from modeling.effects.response import USUAL_MM, Response
from modeling.evaluation.quantiles import MEDIAN


@dataclass(frozen=True)
class Kind:
    """A treatment, as far as its effect on one measure goes."""

    name: str
    # As in core.treatment.
    work_class: str
    thickness_mm: float | None = None
    # The user's own metric reading just after the work. The wear that follows is the learned one.
    reset: float | None = None
    # The user's own life extension, used where there is no reset: the curve holds still for that long.
    life_years: float | None = None


@dataclass(frozen=True)
class Effect:
    # Where it comes from, in words, and how many pieces of the network's own work are behind it.
    source: str
    count: int
    response: Response
    thickness_mm: float = USUAL_MM
    reset_wear: float | None = None
    life_years: float | None = None

    def apply(self, wear: np.ndarray) -> np.ndarray:
        """wear[PROBABILITIES, year, section] with the work, from that without it. Both are float32 and ascending.

        Year 0 is the first yearly survey after the work.
        """
        if self.life_years is not None:
            return _delayed(wear, self.life_years)
        if self.reset_wear is None and self.response.trust == 0:
            return wear.copy()
        years = np.arange(wear.shape[1], dtype=np.float32)[:, None]
        median = self._median(wear[MEDIAN], years)
        kept = np.square(self.response.kept(years, self.thickness_mm), dtype=np.float32)
        doubt = np.square(self.response.doubt_in(years[:, 0]), dtype=np.float32)[:, :, None]
        result = np.empty(wear.shape, dtype=np.float32)
        # A quantile at a time and in place, because a plan spends most of its time here.
        for place, out in enumerate(result):
            np.subtract(wear[place], wear[MEDIAN], out=out)
            np.square(out, out=out)
            out *= kept
            out += doubt[place]
            np.sqrt(out, out=out)
            (np.subtract if place < MEDIAN else np.add)(median, out, out=out)
        for year in range(1, len(years)):
            np.maximum(result[:, year], result[:, year - 1], out=result[:, year])
        return result

    def _median(self, without: np.ndarray, years: np.ndarray) -> np.ndarray:
        response = self.response
        learned = response.median(without, without[0], years, self.thickness_mm)
        if self.reset_wear is None:
            return learned.astype(np.float32, copy=False)
        # Weak work leaves the old curve, which is flat once a road has failed. A renewed road wears again.
        least = (1 - response.trust * response.removed) * response.usual_rate * years
        return np.minimum(
            self.reset_wear + np.maximum(learned - learned[0], least), without, dtype=np.float32
        )


def _delayed(wear: np.ndarray, years: float) -> np.ndarray:
    whole, part = divmod(years, 1)
    later = np.arange(wear.shape[1]) - int(whole)
    result = wear[:, np.maximum(later, 0)]
    if part:
        result += np.float32(part) * (wear[:, np.maximum(later - 1, 0)] - result)
    return result
