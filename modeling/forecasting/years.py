"""What a survey year adds to every reading in it, through its equipment, its raters or its weather.

Trees would learn the latest year's jump and repeat it in every forecast, so the effects are taken out of what they
learn. No forecast can know the next one, so they go back into the intervals.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from modeling.forecasting.measures import Measure
from modeling.forecasting.states import is_next_survey

# A year's effect is halved if it rests on about this many pairs.
SHRINKING_PAIRS = 50
# Over this many years, the network's own rate of wear may change too.
LONG_SPAN_YEARS = 10
# The share of changes at either end that is drawn in, so that a few failures do not make a bad year.
WILD = 0.05
RECENT_YEARS = 6
_DATES = ("origin_date", "target_date")


@dataclass
class YearEffects:
    """In wear. `by_year` is what to take out of each year's readings."""

    by_year: pd.Series
    # The standard deviation of a year's effect, and of the error that those leave in the network's yearly rate.
    spread: float
    rate_doubt: float

    @classmethod
    def fit(cls, pairs: pd.DataFrame, measure: Measure, usual_rate: float | None) -> "YearEffects":
        """A few years cannot tell their effects from wear. The rate then leans towards `usual_rate`, if any."""
        steps = pairs[is_next_survey(pairs)]
        change = measure.wear(steps["target_value"]) - measure.wear(steps["origin_value"])
        change = np.clip(change, *np.quantile(change, [WILD, 1 - WILD]))
        origin, target = (steps[[name]].to_numpy("datetime64[Y]").astype(int) for name in _DATES)
        years = np.arange(origin.min(), target.max() + 1)
        effects = (target == years) * 1.0 - (origin == years)
        surveys = np.abs(effects).sum(axis=0)
        trust = surveys / (surveys + SHRINKING_PAIRS) + 1e-9
        time = years - np.average(years, weights=trust)

        horizon = steps[["horizon_years"]].to_numpy()
        trend = np.c_[horizon, effects @ time**2] if len(years) > LONG_SPAN_YEARS else horizon
        design = np.c_[effects, trend]
        penalty = np.diag(np.r_[np.full(len(years), SHRINKING_PAIRS), np.zeros(trend.shape[1])])
        found = np.linalg.lstsq(design.T @ design + penalty, design.T @ change, rcond=None)[0]
        by_year, rate = found[: len(years)], found[len(years)]

        # The level and the trend each use up a year.
        spread = np.sqrt((by_year**2).sum() / max(trust.sum() - 1 - trend.shape[1], 1))
        doubt = spread / np.sqrt(max(trust @ time**2, 1))
        if usual_rate:
            # Networks differ in their rate by about as much as the usual rate itself.
            lean = doubt**2 / (doubt**2 + usual_rate**2)
            by_year, doubt = by_year + lean * (rate - usual_rate) * time, doubt * np.sqrt(1 - lean)
        return cls(pd.Series(by_year * is_in_service(pairs), years), float(spread), float(doubt))

    def removed_from(self, pairs: pd.DataFrame, measure: Measure) -> np.ndarray:
        """Each pair's later reading, had it been taken as its first one was. One at a bound stays there."""
        origin, target = (
            self.by_year.reindex(pairs[name].to_numpy("datetime64[Y]").astype(int), fill_value=0).to_numpy()
            for name in _DATES
        )
        reading = pairs["target_value"].to_numpy()
        at_bound = (reading == measure.minimum) | (reading == measure.maximum)
        return np.where(at_bound, reading, measure.value(measure.wear(reading) - target + origin))

    def drawn(self, years: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """For each horizon, what unknown years may add to a change in wear."""
        return random.normal(
            0, np.hypot(self.spread * np.sqrt(2 * np.minimum(years, 1)), self.rate_doubt * years)
        )


def is_in_service(pairs: pd.DataFrame) -> bool:
    """Whether most sections were surveyed in the last RECENT_YEARS of the pairs.

    In an archive such as LTPP, forecasts start from years long past, so the trees may learn what those years did.
    """
    last_year = pairs.groupby("section_id")["target_date"].max().dt.year
    return bool(last_year.median() > last_year.max() - RECENT_YEARS)
