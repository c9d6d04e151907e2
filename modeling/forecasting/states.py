"""A road's state on the day of a survey: its condition without the survey's noise, and its rate of wear.

Both come from one linear model of the next surveys. Unlike trees, it carries on past the range of its data, and
that is where the roads are that an agency never leaves alone.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from modeling.forecasting.features import NOISE_INPUTS, STATE_INPUTS
from modeling.forecasting.measures import Measure

# The model is fitted on this many surveys after each origin. Repairs have hardly sifted those.
NEXT_SURVEYS = 2
# A history of this many years is half trusted.
HALF_TRUSTED_YEARS = 3
# A worsening tells more of the future than an improvement does, so these inputs get a second slope above zero.
BENT_AT_ZERO = ["trend", "last_step", "above_recent"]
SHIFTED_BY_YEAR = [*NOISE_INPUTS, "trend", "iri_trend", "cracking_trend"]
# The first year of age, or the first few points of distress, matter more than later ones.
ROOTED = ["skin_age_years", "rutting", "cracking"]
# The share of each input's values at either end that is drawn in, lest a few wild ones set a slope.
WILD = 0.002
RIDGE = 20


class Origins(NamedTuple):
    """The positions of each origin's first and last pair, among pairs in order of section, origin and target."""

    first: np.ndarray
    last: np.ndarray

    @classmethod
    def of(cls, pairs: pd.DataFrame) -> "Origins":
        first = np.flatnonzero(is_next_survey(pairs))
        return cls(first, np.r_[first[1:], len(pairs)] - 1)

    def pairs_of(self, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For every pair of the `chosen` origins: its origin's place in `chosen`, and its own position."""
        counts = (self.last - self.first + 1)[chosen]
        place = np.repeat(np.arange(len(chosen)), counts)
        return place, np.arange(len(place)) + (self.last[chosen] + 1 - counts.cumsum())[place]


def is_next_survey(pairs: pd.DataFrame) -> np.ndarray:
    """Whether each pair is the first of its origin."""
    return ~pairs.duplicated(["section_id", "origin_date"]).to_numpy()


def states(pairs: pd.DataFrame, origins: Origins, measure: Measure) -> list[np.ndarray]:
    """[pair, 3] at each pair's origin, and at its target: wear, its rise in a year, and trust in the history."""
    start, end = measure.wear(pairs["origin_value"]), measure.wear(pairs["target_value"])
    later = pairs[[f"later_{name}" for name in STATE_INPUTS]].set_axis(STATE_INPUTS, axis=1)
    surveys = (
        pd.concat([pairs[STATE_INPUTS], later], ignore_index=True)
        .astype(float)
        .assign(wear=np.r_[start, end])
    )
    trust = (surveys["history_years"] / (surveys["history_years"] + HALF_TRUSTED_YEARS)).to_numpy()
    year = np.r_[pairs["origin_date"].dt.year, pairs["target_date"].dt.year]
    inputs = _standardised(_against_their_year(surveys, year))
    # Every slope may change as the history lengthens.
    of_rate = np.c_[inputs, inputs.to_numpy() * trust[:, None]]
    of_noise = of_rate[:, np.tile(inputs.columns.isin([*NOISE_INPUTS, "wear", "constant"]), 2)]

    origin, pair = origins.pairs_of(np.arange(len(origins.first)))
    soon = pair[pair - origins.first[origin] < NEXT_SURVEYS]
    years = pairs["horizon_years"].to_numpy()[soon, None]
    design = np.c_[of_noise[soon], of_rate[soon] * years]
    # The variance of a change grows with its years.
    weighted = (design / (1 + years)).T
    slopes = np.linalg.solve(
        weighted @ design + RIDGE * np.eye(len(weighted)), weighted @ (end - start)[soon]
    )
    noise_slopes, rate_slopes = np.split(slopes, [of_noise.shape[1]])
    found = np.column_stack([surveys["wear"] + of_noise @ noise_slopes, of_rate @ rate_slopes, trust])
    return np.split(found, 2)


def _against_their_year(surveys: pd.DataFrame, year: np.ndarray) -> pd.DataFrame:
    """A jump that all of a year's readings share tells nothing about one road, so it is taken out of their history."""
    history = surveys.loc[surveys["history_years"] > 0, SHIFTED_BY_YEAR].dropna(axis=1, how="all")
    shift = history.groupby(year[history.index]).transform("median") - history.median()
    return surveys - shift.reindex_like(surveys).fillna(0)


def _standardised(surveys: pd.DataFrame) -> pd.DataFrame:
    """The model's inputs, with a constant. One that is missing is taken as average."""
    age = surveys["skin_age_years"]
    inputs = surveys.assign(age_unknown=age.isna() * 1.0, skin_age_years=age.fillna(surveys["history_years"]))
    inputs = inputs.drop(columns="history_years")
    inputs[[f"{name}_if_worse" for name in BENT_AT_ZERO]] = inputs[BENT_AT_ZERO].clip(lower=0)
    inputs[ROOTED] = np.sqrt(inputs[ROOTED].clip(lower=0))
    inputs = inputs.clip(inputs.quantile(WILD), inputs.quantile(1 - WILD), axis=1)
    return ((inputs - inputs.mean()) / inputs.std().clip(lower=1e-6)).fillna(0).assign(constant=1.0)
