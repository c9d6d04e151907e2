"""A fitted forecaster: from what is known at an origin to a distribution at every later date."""

import json
from dataclasses import asdict, dataclass, field
from typing import NamedTuple

import lightgbm as lgb
import numpy as np
import pandas as pd

from modeling.forecasting.features import OPTIONAL
from modeling.forecasting.measures import Measure
from warehouse.errors import PavecastError

FORMAT = "lightgbm-forecaster-1"
MAX_YEARS = 50
# Probabilities at which errors are calibrated; 0.5 is the middle one.
GRID = np.arange(1, 200) / 200
MAX_LEVEL = 0.99
# In steps. Errors are divided by the spread, so a tiny one would swamp the calibration.
LEAST_SPREAD = 0.3
# The quantiles that are stored; the view results.probability lists the same.
PROBABILITIES = np.array(
    [0.005, 0.025, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.975, 0.995]
)


class Curves(NamedTuple):
    """values[origin, knot, probability], straight between knots."""

    knots: np.ndarray
    values: np.ndarray

    def at(self, origin: np.ndarray, years: np.ndarray) -> np.ndarray:
        """values[row, probability] for rows that each name an origin and a horizon."""
        left = np.clip(np.searchsorted(self.knots, years, side="right") - 1, 0, len(self.knots) - 2)
        share = ((years - self.knots[left]) / np.diff(self.knots)[left])[:, None]
        start = self.values[origin, left]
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
        shape = shapes[band] * np.prod(np.where(lacks, self.widening, 1), axis=1)[:, None, None]
        wear = start[:, None, None] + self.step * _rising(change + shape * np.where(shape < 0, below, above))
        median = self.measure.value(start[:, None] + self.step * _rising(change)[:, :, 0])
        return self._extended(self.measure.value(wear), median)

    def _extended(self, values: np.ndarray, median: np.ndarray) -> Curves:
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
        early_rate = (median[:, 1] - median[:, 0]) / (self.knots[1] - self.knots[0])
        at_origin = values[:, :1] - (early_rate * self.knots[0])[:, None, None]
        values = self.measure.bounded(np.concatenate([at_origin, values, beyond], axis=1))
        return Curves(np.array([0, *self.knots, *far]), values)

    def to_bytes(self) -> bytes:
        trees = {name: getattr(self, name).model_to_string() for name in ("centre", "below", "above")}
        return json.dumps(vars(self) | trees | {"measure": asdict(self.measure)}).encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Forecaster":
        try:
            fields = json.loads(content)
            trees = {name: lgb.Booster(model_str=fields[name]) for name in ("centre", "below", "above")}
            return cls(**fields | trees | {"measure": Measure(**fields["measure"])})
        except (ValueError, TypeError, KeyError, lgb.basic.LightGBMError):
            raise PavecastError("The stored model is damaged. Train it again.") from None


def bounds(level: float) -> tuple[float, float]:
    """The probabilities at the ends of a central interval."""
    return (1 - level) / 2, (1 + level) / 2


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
