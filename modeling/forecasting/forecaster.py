"""A fitted forecaster: from what is known at an origin to a distribution at every later date."""

import json
from dataclasses import asdict, dataclass, field
from typing import NamedTuple

import lightgbm as lgb
import numpy as np
import pandas as pd
from scipy.special import ndtri

from modeling.evaluation.quantiles import PROBABILITIES
from modeling.forecasting.features import OPTIONAL
from modeling.forecasting.measures import Measure

FORMAT = "lightgbm-forecaster-1"
MAX_YEARS = 50
# Probabilities at which errors are calibrated; 0.5 is the middle one.
GRID = np.arange(1, 200) / 200
MAX_LEVEL = 0.99
# In steps. Errors are divided by the spread, so a tiny one would swamp the calibration.
LEAST_SPREAD = 0.3
# Where surveys are years apart, no pair tells how wide the band is at the origin. It starts at this share.
OPENING_WIDTH = 0.5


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


@dataclass
class Forecaster:
    """Trees give the median change in wear and its spread each way; calibrated errors give the shape.

    The trees are read only at `knots`, the last of which is the calibrated horizon. So a date's forecast
    does not depend on the other dates asked for.
    """

    measure: Measure
    surface: str
    features: list[str]
    knots: list[float]
    # The typical change in wear, which is the trees' unit.
    step: float
    # The least yearly worsening beyond the calibrated horizon, in the measure's unit.
    least_rate: float
    centre: lgb.Booster
    below: lgb.Booster
    above: lgb.Booster
    # errors[band, knot, GRID]: quantiles of error over spread, for the bands of starting wear between `edges`.
    edges: list[float]
    errors: list[list[list[float]]]
    # How much each missing group of OPTIONAL records widens the spread.
    widening: list[float]
    # [band, knot, side]: the least spreads for a section with one reading and a kind of record missing.
    sparse_spreads: list[list[list[float]]] = field(default_factory=list)
    # How much wider its intervals are for serving a surface that it did not learn from alone.
    borrowing: float = 1.0

    @property
    def horizon(self) -> float:
        return self.knots[-1]

    def inputs(self, origins: pd.DataFrame, years: float | np.ndarray) -> np.ndarray:
        return with_horizon(origins[self.features].to_numpy(np.float32, na_value=np.nan), years)

    def read(self, origins: pd.DataFrame) -> np.ndarray:
        """[origin, knot, 3]: the median change and the spreads below and above it, in steps."""
        inputs, read = self.inputs(origins, 0), []
        for years in self.knots:
            inputs[:, -1] = years
            change = np.asarray(self.centre.predict(inputs, num_threads=1))
            read.append(np.column_stack([change, *spreads(self.below, self.above, inputs, change)]))
        return np.stack(read, axis=1)

    def bands(self, origins: pd.DataFrame) -> np.ndarray:
        return np.searchsorted(self.edges, self.measure.wear(origins["origin_value"]))

    def curves(self, origins: pd.DataFrame, probabilities: np.ndarray) -> Curves:
        """Quantiles of the reading, from the origin to MAX_YEARS. None improves with time, and none cross."""
        read, band, lacks = self.read(origins), self.bands(origins), lacking(origins, self.features)
        sparse = lacks.any(axis=1) & (origins["readings"] == 1).to_numpy()
        read[sparse, :, 1:] = np.maximum(read[sparse, :, 1:], np.array(self.sparse_spreads)[band[sparse]])
        change, below, above = np.split(read, 3, axis=2)

        start = self.measure.wear(origins["origin_value"])
        of_wear = 1 - probabilities if self.measure.falls_with_wear else probabilities
        shapes = np.array([[np.interp(of_wear, GRID, cell) for cell in band] for band in self.errors])
        widening = self.borrowing * np.prod(np.where(lacks, self.widening, 1), axis=1)
        shape = shapes[band] * widening[:, None, None]
        error = shape * np.where(shape < 0, below, above)
        if "origin_lower" in origins:
            error = self._with_doubt_about_the_start(error, origins, of_wear)
        wear = start[:, None, None] + self.step * _rising(change + error)
        median = self.measure.value(start[:, None] + self.step * _rising(change)[:, :, 0])
        return self._extended(self.measure.value(wear), median, origins["origin_value"].to_numpy())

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
        reach = np.nan_to_num(ends - self.measure.wear(origins[["origin_value"]])) / self.step
        better, worse = -reach.min(axis=1, keepdims=True), reach.max(axis=1, keepdims=True)
        doubt = np.where(of_wear < 0.5, better, worse) * ndtri(of_wear) / ndtri(0.9)
        return np.sign(of_wear - 0.5) * np.hypot(error, doubt[:, None, :])

    def _extended(self, values: np.ndarray, median: np.ndarray, reading: np.ndarray) -> Curves:
        """Trees go flat where their data ends, so the curve carries on both ways at the median's nearest rate."""
        late = max(int(np.searchsorted(self.knots, self.horizon / 2, side="right")) - 1, 0)
        sign = self.measure.sign
        rate = sign * (median[:, -1] - median[:, late]) / (self.horizon - self.knots[late])
        rate = np.maximum(rate, self.least_rate)[:, None]
        # A quantile's lead over the median grows in step with time, but the kindest still never improves.
        lead = sign * (values[:, -1] - median[:, -1:]) / self.horizon
        rates = sign * np.maximum(rate + lead, 0)
        far = np.array([years for years in (15, 20, 30, MAX_YEARS) if years > self.horizon])
        beyond = values[:, -1:] + rates[:, None, :] * (far - self.horizon)[None, :, None]
        values = np.concatenate(
            [self._at_origin(values[:, 0], median, reading)[:, None], values, beyond], axis=1
        )
        # As precise as the warehouse keeps them, so a stored curve gives the same forecast as a new one.
        return Curves(np.array([0, *self.knots, *far]), self.measure.bounded(values).astype(np.float32))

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
        trees = {name: getattr(self, name).model_to_string() for name in ("centre", "below", "above")}
        return json.dumps(vars(self) | trees | {"measure": asdict(self.measure)}).encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Forecaster":
        fields = json.loads(content)
        try:
            trees = {name: lgb.Booster(model_str=fields[name]) for name in ("centre", "below", "above")}
        except lgb.basic.LightGBMError as error:
            raise ValueError(error) from None
        return cls(**fields | trees | {"measure": Measure(**fields["measure"])})


def with_horizon(inputs: np.ndarray, years: float | np.ndarray) -> np.ndarray:
    return np.column_stack([inputs, np.broadcast_to(years, len(inputs))]).astype(np.float32)


def spreads(
    below: lgb.Booster, above: lgb.Booster, inputs: np.ndarray, change: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How far outcomes fall below and above the median change."""
    inputs = with_horizon(inputs, change)
    low, high = (np.asarray(side.predict(inputs, num_threads=1)) for side in (below, above))
    return np.maximum(-low, 0) + LEAST_SPREAD, np.maximum(high, 0) + LEAST_SPREAD


def lacking(origins: pd.DataFrame, features: list[str]) -> np.ndarray:
    """[row, group of OPTIONAL]: whether the model reads the group and the row has none of it."""
    groups = [[name for name in group if name in features] for group in OPTIONAL]
    return np.column_stack([origins[group].isna().all(axis=1) & bool(group) for group in groups])


def _rising(values: np.ndarray) -> np.ndarray:
    """A road does not improve from one knot to the next."""
    return np.maximum.accumulate(values, axis=1)
