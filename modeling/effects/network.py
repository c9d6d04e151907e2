"""The few facts of a network by which an effect from elsewhere is scaled to it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from modeling.forecasting.measures import Measure

# Where no forecaster tells the rate, roads are taken to wear by one standard deviation in so many years.
YEARS_PER_SPREAD = 12
# The best usual reading is beaten by this share of readings.
BEST_SHARE = 0.01


@dataclass(frozen=True)
class Network:
    """All are in wear."""

    # Its best usual reading, and the standard deviation of its readings.
    best: float
    spread: float
    # The yearly wear of its typical road.
    rate: float

    @staticmethod
    def of(measure: Measure, readings: ArrayLike, rate: float = 0.0) -> "Network":
        wear = measure.wear(readings)
        # Readings that are all alike must not make every prior certain.
        spread = max(float(wear.std()), rate, 0.01)
        return Network(
            float(np.quantile(wear, BEST_SHARE)), spread, rate if rate > 0 else spread / YEARS_PER_SPREAD
        )
