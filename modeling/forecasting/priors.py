"""Forecasters for a network with too few surveys to train its own: LTPP's wear, or the user's family curve."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib.resources import files

import numpy as np
import pandas as pd
from scipy.special import ndtri

from modeling.forecasting.forecaster import Forecaster, counts_wheel_paths
from modeling.forecasting.measures import Measure
from warehouse.errors import PavecastError

# Written by `python benchmarks/priors.py refit`.
COEFFICIENTS = files("modeling.forecasting") / "priors.json"
# The probabilities of the three quantiles that a prior gives.
QUANTILES = (0.05, 0.5, 0.95)
KNOTS = [1.0, 2.0, 3.0, 5.0, 7.0, 10.0]
# A network's own pace of wear gets half the say with this many years of surveys, if it has many sites, or with this
# many sites, if it has many years.
HALF_TRUSTED_YEARS = 4
HALF_TRUSTED_SITES = 5
SLOWEST_PACE, FASTEST_PACE = 0.5, 3.0
# Around a user's curve: the standard deviation of the log of a road's pace, and a survey's noise in years of wear.
PACE_SPREAD = 0.4
NOISE_YEARS = 1.5


@dataclass(kw_only=True)
class Prior(Forecaster):
    """No real pair calibrated its intervals, so its horizon is 0 and all of its rows count as extrapolated."""

    MODEL = "prior"
    FORMAT = "prior-1"
    horizon: float = 0.0

    def adapted_to(self, pairs: pd.DataFrame) -> "Prior":
        return self

    @staticmethod
    def from_bytes(content: bytes) -> "Prior":
        fields = json.loads(content)
        kind = FamilyPrior if "ages" in fields else LtppPrior
        return kind(**fields | {"measure": Measure(**fields["measure"])})


@dataclass(kw_only=True)
class LtppPrior(Prior):
    """Each of QUANTILES of the change in wear is a sum of `terms`, with coefficients fitted on LTPP."""

    coefficients: list[list[float]]
    # The wear at the origin that LTPP's roads span. A road beyond it is taken to wear as one at its edge.
    wear_range: list[float]
    # How many times as fast as LTPP's the network's roads wear.
    pace: float = 1.0

    def quantiles(self, origins: pd.DataFrame, years: np.ndarray) -> np.ndarray:
        """[origin, horizon, QUANTILES], for `years` of [horizon] or [origin, horizon]."""
        least, most = self.wear_range
        wear = np.clip(self.measure.wear(origins[["origin_value"]]), least, most)
        return np.sort(terms(wear, self.pace * years) @ np.transpose(self.coefficients))

    def changes(self, origins: pd.DataFrame, of_wear: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        low, median, high = np.split(self.quantiles(origins, np.array(self.knots)), 3, axis=2)
        return median, np.where(of_wear < 0.5, median - low, high - median) * ndtri(of_wear) / ndtri(
            QUANTILES[2]
        )

    def yearly_rate(self, origins: pd.DataFrame) -> float:
        """The usual rise in wear a year, over the first five."""
        return float(self.quantiles(origins, np.array([5.0]))[:, 0, 1].mean()) / 5

    def adapted_to(self, pairs: pd.DataFrame) -> "LtppPrior":
        """With its pace moved towards that of the network's own pairs, as far as they can be trusted."""
        wheel_paths = counts_wheel_paths(pairs, self.measure, self.surface)
        if pairs.empty or self.yearly_rate(pairs) <= 0:
            return replace(self, in_wheel_paths=wheel_paths)
        change = self.measure.wear(pairs["target_value"]) - self.measure.wear(pairs["origin_value"])
        years, sites = pairs["horizon_years"], pairs["site_id"].nunique()
        own_pace = np.median(change) / years.median() / self.yearly_rate(pairs)
        span = years.quantile(0.9)
        trust = span / (span + HALF_TRUSTED_YEARS) * sites / (sites + HALF_TRUSTED_SITES)
        pace = float(np.clip(1 + trust * (own_pace - 1), SLOWEST_PACE, FASTEST_PACE))
        return replace(self, pace=pace, in_wheel_paths=wheel_paths)


@dataclass(kw_only=True)
class FamilyPrior(Prior):
    """A road joins the user's curve at the age where it has the road's reading, and follows it from there."""

    ages: list[float]
    values: list[float]

    def changes(self, origins: pd.DataFrame, of_wear: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        reading, sign = origins[["origin_value"]].to_numpy(), self.measure.sign
        ages, worsening = np.array(self.ages), sign * np.array(self.values)
        age = _along(sign * reading, worsening, ages)
        # Slower and faster roads pass along the same curve in more or fewer years.
        paces = np.exp(PACE_SPREAD * ndtri(np.r_[0.5, of_wear]))
        later = sign * _along(age[:, :, None] + np.c_[self.knots] * paces, ages, worsening)
        change = self.measure.wear(later) - self.measure.wear(reading)[:, :, None]
        first, last = self.measure.wear(self.values)[[0, -1]]
        noise = NOISE_YEARS * (last - first) / (ages[-1] - ages[0]) * ndtri(of_wear)
        median = change[:, :, :1]
        return median, np.sign(of_wear - 0.5) * np.hypot(change[:, :, 1:] - median, noise)


def terms(wear: np.ndarray, years: np.ndarray) -> np.ndarray:
    """What the coefficients multiply, along a new last axis."""
    return np.stack(np.broadcast_arrays(1.0, years, years**2, years * wear, years * wear**2), axis=-1)


def ltpp_prior(measure: Measure, surface: str) -> LtppPrior | None:
    """LTPP has one for the built-in measures of condition. One that an agency declared has a linear scale."""
    fitted = json.loads(COEFFICIENTS.read_text()).get(f"{measure.name} on {surface}")
    if not fitted or measure.scale == "linear":
        return None
    return LtppPrior(measure=measure, surface=surface, knots=KNOTS, **fitted)


def family_prior(measure: Measure, surface: str, curve: Mapping[float, float]) -> FamilyPrior:
    """`curve` gives the metric reading at two or more ages, in years."""
    ages, values = np.array(sorted(curve.items()), dtype=float).reshape(-1, 2).T
    if len(ages) < 2 or not np.isfinite([ages, values]).all() or ages[0] < 0:
        raise PavecastError(
            "A curve needs a reading at two or more ages, as in --curve 0=1.0 --curve 20=2.7."
        )
    if (measure.bounded(values) != values).any():
        raise PavecastError(
            f"The curve leaves the range that {measure.name} can have. Check its scale and units."
        )
    if (measure.sign * np.diff(values) <= 0).any():
        worse = "fall" if measure.falls_with_wear else "rise"
        raise PavecastError(
            f"The curve must {worse} from each age to the next, as {measure.name} does with wear."
        )
    # The curve may bend in any year.
    knots = [float(year) for year in (*range(1, 15), *range(16, 31, 2), 40, 50)]
    return FamilyPrior(
        measure=measure, surface=surface, knots=knots, ages=ages.tolist(), values=values.tolist()
    )


def _along(x: np.ndarray, known_x: np.ndarray, known_y: np.ndarray) -> np.ndarray:
    """Straight between the known points, and straight on past both ends."""
    left = np.clip(np.searchsorted(known_x, x) - 1, 0, len(known_x) - 2)
    return known_y[left] + (x - known_x[left]) * (np.diff(known_y) / np.diff(known_x))[left]
