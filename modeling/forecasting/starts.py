"""Giving each row of mart.start its curve, with the forecaster of its surface."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from modeling.evaluation.models import Stored
from modeling.forecasting.forecaster import Curves, Forecaster
from modeling.forecasting.priors import Prior
from modeling.forecasting.trees import TreeForecaster
from modeling.parallel import each

TASK_SECTIONS = 1_000

Forecasters = dict[str, Forecaster]

_READERS: dict[str, Callable[[bytes], Forecaster]] = {
    "lightgbm-forecaster-1": TreeForecaster.from_bytes,
    TreeForecaster.FORMAT: TreeForecaster.from_bytes,
    Prior.FORMAT: Prior.from_bytes,
}


class Forecast(NamedTuple):
    """Starts on one surface, and their curves in the same order."""

    starts: pd.DataFrame
    curves: Curves
    horizon_years: float


def forecasters_of(models: list[Stored]) -> Forecasters:
    """A training run also holds its effects of work, which serve no one surface."""
    return {model.surface: model.open(_READERS) for model in models if model.surface}


def obstacles(starts: pd.DataFrame, forecasters: Forecasters) -> pd.Series:
    """Why each start can have no curve, or null if it can."""
    measure = next(iter(forecasters.values())).measure
    surface = starts["surface"].astype("str")
    unserved = f"{measure.name} has no model for " + surface
    if measure.only_on:
        unserved = unserved.where(surface == measure.only_on, f"{measure.name} is not rated on this surface")
    return unserved.where(~surface.isin(list(forecasters)), starts["reason"].astype("str"))


def forecast_starts(
    starts: pd.DataFrame, forecasters: Forecasters, probabilities: np.ndarray
) -> Iterator[Forecast]:
    """The curves of starts that have no obstacle."""
    for surface, own in starts.groupby("surface"):
        forecaster = forecasters[str(surface)]
        tasks = [own.iloc[first : first + TASK_SECTIONS] for first in range(0, len(own), TASK_SECTIONS)]
        found = each(partial(forecaster.curves, probabilities=probabilities), tasks)
        curves = Curves(found[0].knots, np.concatenate([part.values for part in found]))
        yield Forecast(own, curves, forecaster.horizon)
