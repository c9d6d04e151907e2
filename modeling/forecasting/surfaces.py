"""One forecaster for each surface of a network. A surface with too little data borrows, or starts from a prior."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from modeling.evaluation.folds import Split
from modeling.evaluation.models import Stored
from modeling.evaluation.quantiles import PROBABILITIES, quantile
from modeling.forecasting.calibration import can_calibrate
from modeling.forecasting.fitting import fit
from modeling.forecasting.forecaster import Forecaster
from modeling.forecasting.measures import Measure
from modeling.forecasting.priors import Prior

# A borrowed interval is at least this many times as wide, and wider if the surface's own pairs call for it.
LEAST_BORROWING = 1.5
MOST_BORROWING = 6.0
# Fewer pairs than this say too little about how wide.
PAIRS_TO_WIDEN_BY = 20

# For each surface that gets a forecaster, the surfaces whose pairs it learns from.
Teachers = dict[str, tuple[str, ...]]


@dataclass
class SurfaceModels:
    forecasters: dict[str, Forecaster]

    def predict(self, pairs: pd.DataFrame) -> np.ndarray:
        values = np.full((len(pairs), len(PROBABILITIES)), np.nan)
        for surface, forecaster in self.forecasters.items():
            if (own := (pairs["surface"] == surface).to_numpy()).any():
                values[own] = forecaster.predict(pairs[own])
        return values

    def stored(self) -> list[Stored]:
        return [
            Stored(
                one.measure.name,
                one.MODEL,
                one.FORMAT,
                one.to_bytes(),
                surface,
                one.horizon,
                one.borrowing > 1,
            )
            for surface, one in self.forecasters.items()
        ]


def choose_teachers(
    pairs: pd.DataFrame, folds: list[Split], surfaces: list[str], may_borrow: bool
) -> Teachers:
    """A surface learns alone if it can in every fold. Else it borrows from one that can, or all learn together."""

    def enough(*teachers: str) -> bool:
        return all(can_learn(pairs.iloc[fold.train], teachers) for fold in folds)

    alone = tuple(surface for surface in surfaces if enough(surface))
    teachers: Teachers = {surface: (surface,) for surface in alone}
    if may_borrow and (alone or enough(*surfaces)):
        return dict.fromkeys(surfaces, alone or tuple(surfaces)) | teachers
    return teachers


def can_learn(pairs: pd.DataFrame, teachers: tuple[str, ...]) -> bool:
    return can_calibrate(pairs.loc[pairs["surface"].isin(teachers), ["site_id"]])


def fit_surfaces(
    pairs: pd.DataFrame, measure: Measure, teachers: Teachers, priors: list[Prior], seed: int
) -> SurfaceModels:
    """A surface whose teachers have too few of these pairs gets no forecaster. `priors` serve those with none."""
    fitted = {
        group: fit(pairs[pairs["surface"].isin(group)], measure, group[0], seed)
        for group in dict.fromkeys(teachers.values())
        if can_learn(pairs, group)
    }
    forecasters: dict[str, Forecaster] = {
        prior.surface: from_prior(prior, pairs[pairs["surface"] == prior.surface]) for prior in priors
    }
    for surface, group in teachers.items():
        if group in fitted:
            own_pairs = pairs[pairs["surface"] == surface]
            borrowing = 1.0 if group == (surface,) else _borrowing(fitted[group], own_pairs)
            forecasters[surface] = replace(fitted[group], surface=surface, borrowing=borrowing)
    return SurfaceModels(forecasters)


def from_prior(prior: Prior, pairs: pd.DataFrame) -> Prior:
    """The prior, adapted to the few pairs that a network has, and widened."""
    adapted = prior.adapted_to(pairs)
    return replace(adapted, borrowing=_borrowing(adapted, pairs))


def _borrowing(lender: Forecaster, pairs: pd.DataFrame) -> float:
    """How much the lender's 90% intervals must widen to hold nine in ten of the borrower's pairs."""
    if len(pairs) < PAIRS_TO_WIDEN_BY:
        return LEAST_BORROWING
    wear = np.sort(lender.measure.wear(lender.predict(pairs)), axis=1)
    better, median, worse = (quantile(wear, probability) for probability in (0.05, 0.5, 0.95))
    error = lender.measure.wear(pairs["target_value"]) - median
    needed = np.abs(error) / np.maximum(np.where(error < 0, median - better, worse - median), 1e-9)
    return float(np.clip(np.quantile(needed, 0.9), LEAST_BORROWING, MOST_BORROWING))
