"""The rows that a forecaster's trees learn from: completed pairs, weighted, with their sites disguised."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from modeling.forecasting.completion import completed
from modeling.forecasting.features import BY_SURFACE, FINGERPRINTS, OPTIONAL
from modeling.forecasting.measures import Measure
from modeling.forecasting.priors import ltpp_prior
from modeling.forecasting.trees import with_horizon
from modeling.forecasting.years import YearEffects

# An origin's long pairs repeat each other. Those beyond this many years are thinned, in proportion.
UNTHINNED_YEARS = 3
# A section's pairs count for no more than this many, however often it was surveyed.
SECTION_PAIRS = 200
# A site's weight is divided by its size to this power: 0 would count pairs, and 1 would count sites.
SITE_DAMPING = 0.35
# The noise added to a fingerprint's rank, as a share of all ranks.
BLUR = 0.15
# The share of training rows from which each kind of optional record is hidden.
HIDE = 0.05


@dataclass
class Lessons:
    """Every array has a row for each of `pairs`, which have the columns of completion.completed too.

    Their target_value is rid of its year's effect. For a pair that is not `drawn`, `reading` is as it was read.
    """

    measure: Measure
    pairs: pd.DataFrame
    features: list[str]
    # The features and then the horizon: as they are, and as the trees see them in training.
    inputs: np.ndarray
    disguised: np.ndarray
    # Wear at the origin, and its change in steps. A step is the typical change over the pair's years.
    start: np.ndarray
    change: np.ndarray
    step: np.ndarray
    # What unknown years might add to the change, drawn at random, in steps.
    luck: np.ndarray
    weight: np.ndarray
    # `step` at the origin, and the share by which it grows each year.
    first_step: float
    step_growth: float

    @property
    def years(self) -> np.ndarray:
        return self.pairs["horizon_years"].to_numpy()

    def without(self, inputs: np.ndarray, group: list[str]) -> np.ndarray:
        return _without(inputs, self.features, group)


def prepare(real: pd.DataFrame, measure: Measure, surface: str, random: np.random.Generator) -> Lessons:
    prior = ltpp_prior(measure, surface)
    year_effects = YearEffects.fit(real, measure, prior.yearly_rate(real) if prior else None)
    real = real.assign(reading=real["target_value"], target_value=year_effects.removed_from(real, measure))
    rows = completed(real, measure, random)
    rows = rows[rows["is_next_survey"] | (random.random(len(rows)) < UNTHINNED_YEARS / rows["horizon_years"])]
    pairs = real.iloc[rows["pair"]].assign(**{name: rows[name].to_numpy() for name in rows})
    years = pairs["horizon_years"].to_numpy()

    twins = (measure.name, f"{measure.name}_trend")
    varying = [name for name in BY_SURFACE[surface] if name not in twins and real[name].nunique() > 1]
    features = varying or ["origin_value"]
    inputs = with_horizon(pairs[features].to_numpy(np.float32, na_value=np.nan), years)

    start = measure.wear(pairs["origin_value"])
    change = measure.wear(pairs["target_value"]) - start
    first_step, step_growth = _typical_change(years, change)
    step = first_step * (1 + step_growth * years)
    return Lessons(
        measure=measure,
        pairs=pairs,
        features=features,
        inputs=inputs,
        disguised=_disguised(inputs, features, random),
        start=start,
        change=change / step,
        step=step,
        luck=year_effects.drawn(years, random) / step,
        weight=_weights(pairs),
        first_step=first_step,
        step_growth=step_growth,
    )


def _typical_change(years: np.ndarray, change: np.ndarray) -> tuple[float, float]:
    """A straight line through the size of the changes. Trees that work in it learn every horizon equally well."""
    slope, at_origin = np.polyfit(years, np.abs(change), 1)
    first_step = float(max(at_origin, np.abs(change).mean() / 4)) or 1.0
    return first_step, max(float(slope) / first_step, 0)


def _weights(pairs: pd.DataFrame) -> np.ndarray:
    """Pairs of one section, and sections of one site, repeat each other's evidence."""
    weight = np.minimum(SECTION_PAIRS / pairs.groupby("section_id")["section_id"].transform("size"), 1)
    site_size = weight.groupby(pairs["site_id"].to_numpy()).transform("sum")
    return weight.to_numpy() / site_size.to_numpy() ** SITE_DAMPING


def _disguised(inputs: np.ndarray, features: list[str], random: np.random.Generator) -> np.ndarray:
    """Training rows with their site's fingerprints blurred, and now and then a kind of record hidden.

    Hiding teaches the trees what to do for a section that lacks it.
    """
    inputs = inputs.copy()
    for place in (place for place, name in enumerate(features) if name in FINGERPRINTS):
        known = ~np.isnan(inputs[:, place])
        values = inputs[known, place]
        ordered = np.sort(values)
        rank = (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, side="right")) / 2
        rank += random.normal(0, BLUR * len(values), len(values))
        inputs[known, place] = ordered[np.clip(rank, 0, len(values) - 1).astype(int)]
    for group in OPTIONAL:
        hidden = random.random(len(inputs)) < HIDE
        inputs[hidden] = _without(inputs[hidden], features, group)
    return inputs


def _without(inputs: np.ndarray, features: list[str], group: list[str]) -> np.ndarray:
    return np.where(np.isin([*features, ""], group), np.float32("nan"), inputs)
