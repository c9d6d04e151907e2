"""The forecaster that a network's own surveys train."""

import json
from dataclasses import dataclass, field
from typing import NamedTuple

import lightgbm as lgb
import numpy as np
import pandas as pd

from modeling.forecasting.baselines import Baselines
from modeling.forecasting.features import OPTIONAL
from modeling.forecasting.forecaster import Forecaster
from modeling.forecasting.measures import Measure

# Probabilities at which errors are calibrated; 0.5 is the middle one.
GRID = np.arange(1, 200) / 200
# In steps. Errors are divided by the spread, so a tiny one would swamp the calibration.
LEAST_SPREAD = 0.3
_BOOSTERS = ("centre", "below", "above")


class Blend(NamedTuple):
    """How far a forecast leans on each of the baselines, up to the next survey.

    Further ahead the lean fades, so that a baseline corrects where a curve starts and not how fast it wears.
    """

    weights: list[float]
    next_survey_years: float
    yearly_change: list[float]

    def shift(
        self, origins: pd.DataFrame, years: np.ndarray, change: np.ndarray, measure: Measure
    ) -> np.ndarray:
        """What to add to the trees' `change` in wear."""
        gaps = Baselines(measure, self.yearly_change).changes(origins, years) - change[:, None]
        return gaps @ self.weights * np.minimum(self.next_survey_years / years, 1)


@dataclass(kw_only=True)
class TreeForecaster(Forecaster):
    """Trees give the median change in wear and its spread each way; calibrated errors give the shape."""

    MODEL = "lightgbm"
    FORMAT = "lightgbm-forecaster-2"

    features: list[str]
    # The trees' unit is a step: the typical change in wear, which grows by this share with each year ahead.
    step: float
    step_growth: float = 0.0
    centre: lgb.Booster
    below: lgb.Booster
    above: lgb.Booster
    blend: Blend | None = None
    # errors[band, knot, GRID]: quantiles of error over spread, for the bands of starting wear between `edges`.
    edges: list[float]
    errors: list[list[list[float]]]
    # How much each missing group of OPTIONAL records widens the spread.
    widening: list[float]
    # [band, knot, side]: the least spreads for a section with one reading and a kind of record missing.
    sparse_spreads: list[list[list[float]]] = field(default_factory=list)

    def step_at(self, years: float) -> float:
        return self.step * (1 + self.step_growth * years)

    def inputs(self, origins: pd.DataFrame, years: float | np.ndarray) -> np.ndarray:
        return with_horizon(origins[self.features].to_numpy(np.float32, na_value=np.nan), years)

    def read(self, origins: pd.DataFrame) -> np.ndarray:
        """[origin, knot, 3]: the median change and the spreads below and above it, in steps."""
        inputs, read = self.inputs(origins, 0), []
        for years in self.knots:
            inputs[:, -1], step = years, self.step_at(years)
            steps = np.asarray(self.centre.predict(inputs, num_threads=1))
            if self.blend:
                steps += (
                    self.blend.shift(origins, np.full(len(steps), years), step * steps, self.measure) / step
                )
            read.append(np.column_stack([steps, *spreads(self.below, self.above, inputs, steps)]))
        return np.stack(read, axis=1)

    def bands(self, origins: pd.DataFrame) -> np.ndarray:
        return np.searchsorted(self.edges, self.measure.wear(origins["origin_value"]))

    def changes(self, origins: pd.DataFrame, of_wear: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        read, band, lacks = self.read(origins), self.bands(origins), lacking(origins, self.features)
        sparse = lacks.any(axis=1) & (origins["readings"] == 1).to_numpy()
        read[sparse, :, 1:] = np.maximum(read[sparse, :, 1:], np.array(self.sparse_spreads)[band[sparse]])
        change, below, above = np.split(read * np.c_[[self.step_at(knot) for knot in self.knots]], 3, axis=2)

        shapes = np.array([[np.interp([0.5, *of_wear], GRID, cell) for cell in band] for band in self.errors])
        middle, errors = np.split(shapes[band] * np.where(shapes[band] < 0, below, above), [1], axis=2)
        widening = np.prod(np.where(lacks, self.widening, 1), axis=1)[:, None, None]
        return change + middle, (errors - middle) * widening

    def _fields(self) -> dict[str, object]:
        return super()._fields() | {name: getattr(self, name).model_to_string() for name in _BOOSTERS}

    @classmethod
    def from_bytes(cls, content: bytes) -> "TreeForecaster":
        """Reads the first format too, which has no blend and whose last knot is its horizon."""
        fields = json.loads(content)
        try:
            fields |= {name: lgb.Booster(model_str=fields[name]) for name in _BOOSTERS}
        except lgb.basic.LightGBMError as error:
            raise ValueError(error) from None
        fields.setdefault("horizon", fields["knots"][-1])
        fields["blend"] = fields.get("blend") and Blend(*fields["blend"])
        return cls(**fields | {"measure": Measure(**fields["measure"])})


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
