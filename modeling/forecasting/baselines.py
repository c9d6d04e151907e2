"""The simple forecasts that a model has to beat, and that it leans on where it cannot."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from modeling.forecasting.measures import Measure
from modeling.forecasting.states import is_next_survey


@dataclass
class Baselines:
    """The family curve is the network's own: a year's change is a straight line in the reading, with these terms."""

    measure: Measure
    yearly_change: list[float]

    @classmethod
    def fit(cls, pairs: pd.DataFrame, measure: Measure) -> "Baselines":
        steps = pairs[is_next_survey(pairs)]
        start, years = steps["origin_value"].to_numpy(), steps["horizon_years"].to_numpy()
        design = np.column_stack([years, years * start])
        return cls(measure, np.linalg.lstsq(design, steps["target_value"] - start, rcond=None)[0].tolist())

    def last_value(self, origins: pd.DataFrame, years: np.ndarray) -> np.ndarray:
        return origins["origin_value"].to_numpy()

    def median_of_three(self, origins: pd.DataFrame, years: np.ndarray) -> np.ndarray:
        """The median of the last three readings on this surface, or of as many as there are."""
        return self.measure.value(
            self.measure.wear(origins["origin_value"]) - origins["above_median"].to_numpy()
        )

    def family_curve(self, origins: pd.DataFrame, years: np.ndarray) -> np.ndarray:
        """The family's curve, slid along in time to pass through the last reading. It never improves."""
        start, (constant, slope), sign = (
            origins["origin_value"].to_numpy(),
            self.yearly_change,
            self.measure.sign,
        )
        growth = np.expm1(slope * years) / slope if slope else years
        return self.measure.bounded(start + sign * np.maximum(sign * (constant + slope * start) * growth, 0))

    def changes(self, origins: pd.DataFrame, years: np.ndarray) -> np.ndarray:
        """[origin, baseline]: the change in wear by each of NAMES."""
        values = np.column_stack([getattr(self, name)(origins, years) for name in NAMES])
        return self.measure.wear(values) - self.measure.wear(origins[["origin_value"]])


NAMES = ("last_value", "median_of_three", "family_curve")


class Baseline:
    """One of NAMES, as a model for the runner. Each surface has a family curve of its own."""

    def __init__(self, pairs: pd.DataFrame, name: str, measure: Measure) -> None:
        self._name, self._pooled = name, Baselines(measure, yearly_change=[0, 0])
        self._own: dict[Hashable, Baselines] = {}
        # The other baselines have nothing to learn.
        if name == "family_curve":
            self._pooled = Baselines.fit(pairs, measure)
            self._own = {surface: Baselines.fit(own, measure) for surface, own in pairs.groupby("surface")}

    def predict(self, pairs: pd.DataFrame) -> np.ndarray:
        values = np.empty(len(pairs))
        for surface, rows in pairs.groupby("surface").indices.items():
            own = pairs.iloc[rows]
            forecast = getattr(self._own.get(surface, self._pooled), self._name)
            values[rows] = forecast(own, own["horizon_years"].to_numpy())
        return values
