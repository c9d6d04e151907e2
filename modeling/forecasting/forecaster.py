"""A fitted forecaster: from what is known at an origin to a distribution at every later date."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import ndtri

from modeling.evaluation.quantiles import PROBABILITIES
from modeling.forecasting.measures import Measure

MAX_YEARS = 50
MAX_LEVEL = 0.99
# Where surveys are years apart, no pair tells how wide the band is at the origin. It starts at this share.
OPENING_WIDTH = 0.5
# The federal definition of asphalt's cracking counts two wheel paths of 1 m, so a lane's width limits it.
WHEEL_PATHS_M = 2
USUAL_LANE_M = 3.7


class Curves(NamedTuple):
    """values[origin, knot, probability], straight between knots."""

    knots: np.ndarray
    values: np.ndarray

    def at(self, origin: np.ndarray, years: np.ndarray) -> np.ndarray:
        """values[row, probability] for rows that each name an origin and a horizon."""
        left = np.clip(np.searchsorted(self.knots, years, side="right") - 1, 0, len(self.knots) - 2)
        share = ((years - self.knots[left]) / np.diff(self.knots)[left])[:, None]
        start = self.values[origin, left].astype(float)
        return (start + share * (self.values[origin, left + 1] - start)).round(4)


def stored_curves(stored: pa.Table, rows: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, Curves]]:
    """The `rows` on each surface, and their curves. Their index gives their places among the `stored` rows."""
    # The curves of one surface share their knots.
    for _, own in rows.groupby(rows["surface_type"] == "asphalt"):
        knots = np.array(stored["knots"][own.index[0]].as_py())
        values = pc.list_flatten(stored["quantiles"].take(own.index.to_numpy())).to_numpy()
        yield own, Curves(knots, values.reshape(len(own), len(knots), len(PROBABILITIES)))


@dataclass(kw_only=True)
class Forecaster(ABC):
    """Turns a model's changes in wear into curves that make engineering sense.

    The model is read only at `knots`, so a date's forecast does not depend on the other dates asked for.
    """

    # How results.model names the model and its format.
    MODEL: ClassVar[str]
    FORMAT: ClassVar[str]

    measure: Measure
    surface: str
    knots: list[float]
    # The longest horizon at which real pairs calibrated the intervals.
    horizon: float
    # The least yearly worsening beyond the last knot, in the measure's unit.
    least_rate: float = 0.0
    # Whether readings are cracking in the wheel paths alone.
    in_wheel_paths: bool = False
    # How much wider its intervals are for serving roads that it did not learn from alone.
    borrowing: float = 1.0

    @abstractmethod
    def changes(self, origins: pd.DataFrame, of_wear: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The median change in wear [origin, knot, 1], and its error [origin, knot, probability]."""

    def curves(self, origins: pd.DataFrame, probabilities: np.ndarray) -> Curves:
        """Quantiles of the reading, from the origin to MAX_YEARS. None improves with time, and none cross."""
        reading = origins["origin_value"].to_numpy()
        of_wear = 1 - probabilities if self.measure.falls_with_wear else probabilities
        change, error = self.changes(origins, of_wear)
        error = error * self.borrowing
        if "origin_lower" in origins:
            error = self._with_doubt_about_the_start(error, origins, of_wear)
        start = self.measure.wear(reading)[:, None, None]
        median = self.measure.value(start + _rising(change))[:, :, 0]
        knots, values = self._extended(self.measure.value(start + _rising(change + error)), median, reading)
        if self.in_wheel_paths:
            values = np.minimum(values, np.maximum(most_cracking(origins), reading)[:, None, None])
        # As precise as the warehouse keeps them, so a stored curve gives the same forecast as a new one.
        return Curves(knots, self.measure.bounded(values).astype(np.float32))

    def predict(self, pairs: pd.DataFrame) -> np.ndarray:
        """values[pair, PROBABILITIES], read off the same curves that forecasts use."""
        key = ["section_id", "origin_date"]
        origin = pairs.groupby(key, sort=False).ngroup().to_numpy()
        curves = self.curves(pairs.drop_duplicates(key), PROBABILITIES)
        return curves.at(origin, pairs["horizon_years"].to_numpy())

    def _with_doubt_about_the_start(
        self, error: np.ndarray, origins: pd.DataFrame, of_wear: np.ndarray
    ) -> np.ndarray:
        """A road resurfaced since its survey starts from a guess, whose 10th and 90th percentiles are known."""
        ends = self.measure.wear(origins[["origin_lower", "origin_upper"]])
        reach = np.nan_to_num(ends - self.measure.wear(origins[["origin_value"]]))
        better, worse = -reach.min(axis=1, keepdims=True), reach.max(axis=1, keepdims=True)
        doubt = np.where(of_wear < 0.5, better, worse) * ndtri(of_wear) / ndtri(0.9)
        return np.sign(of_wear - 0.5) * np.hypot(error, doubt[:, None, :])

    def _extended(self, values: np.ndarray, median: np.ndarray, reading: np.ndarray) -> Curves:
        """Beyond its knots, the curve carries on both ways at the median's nearest rate."""
        end, sign = self.knots[-1], self.measure.sign
        late = max(int(np.searchsorted(self.knots, end / 2, side="right")) - 1, 0)
        rate = sign * (median[:, -1] - median[:, late]) / (end - self.knots[late])
        rate = np.maximum(rate, self.least_rate)[:, None]
        # A quantile's lead over the median grows in step with time. The lowest may stay flat but may not fall.
        lead = sign * (values[:, -1] - median[:, -1:]) / end
        rates = sign * np.maximum(rate + lead, 0)
        far = np.array([years for years in (15, 20, 30, MAX_YEARS) if years > end])
        beyond = values[:, -1:] + rates[:, None, :] * (far - end)[None, :, None]
        opening = self._at_origin(values[:, 0], median, reading)[:, None]
        return Curves(np.array([0, *self.knots, *far]), np.concatenate([opening, values, beyond], axis=1))

    def _at_origin(self, first: np.ndarray, median: np.ndarray, reading: np.ndarray) -> np.ndarray:
        """[origin, probability]: where the curves start, given their values at the first knot."""
        if self.knots[0] <= 1:
            early_rate = (median[:, 1] - median[:, 0]) / (self.knots[1] - self.knots[0])
            return first - (early_rate * self.knots[0])[:, None]
        # Surveys are years apart. The loss over that time is spread out, not all put in the first year.
        sign = self.measure.sign
        opening = reading[:, None] + OPENING_WIDTH * (first - median[:, :1])
        return sign * np.minimum(sign * opening, sign * first)

    def to_bytes(self) -> bytes:
        return json.dumps(self._fields()).encode()

    def _fields(self) -> dict[str, object]:
        return vars(self) | {"measure": asdict(self.measure)}


def most_cracking(origins: pd.DataFrame) -> np.ndarray:
    """The most cracking, in percent, that the wheel paths of each origin's lane can hold."""
    width = origins["survey_width_m"].astype(float)
    return (100 * WHEEL_PATHS_M / width.where(width > WHEEL_PATHS_M, USUAL_LANE_M)).to_numpy()


def counts_wheel_paths(pairs: pd.DataFrame, measure: Measure, surface: str) -> bool:
    """Whether the readings follow the federal definition. Some agencies count the whole lane, and read higher."""
    if (measure.name, measure.scale, surface) != ("cracking", "sqrt", "asphalt"):
        return False
    # FHWA rounds, and takes a lane as 12 ft.
    too_high = pairs["target_value"] > most_cracking(pairs) + 2
    return bool(too_high.sum() <= 0.01 * len(pairs))


def _rising(values: np.ndarray) -> np.ndarray:
    """A road does not improve from one knot to the next."""
    return np.maximum.accumulate(values, axis=1)
